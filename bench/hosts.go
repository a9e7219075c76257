package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/tracecomp/tracecomp/internal/testkit/mpitest"
)

const (
	linkName    = "link0"
	linkNetwork = "10.0.0.0/30"
)

// host is a network namespace with a host name of its own. It has no route but its link.
//
// The namespace has no name, and lasts as long as its keeper, which waits for the end of
// a pipe from this process. So the kernel removes it however the benchmark ends.
type host struct {
	address string
	keeper  *exec.Cmd
	pipe    io.Closer
}

func newHost(name, address string) (*host, error) {
	keeper := exec.Command("unshare", "--net", "--uts", "--ipc", "sh", "-c", `hostname "$0" && echo ready && exec cat`, name)
	var complaint bytes.Buffer
	keeper.Stderr = &complaint
	h, answer := &host{address, keeper, must(keeper.StdinPipe())}, must(keeper.StdoutPipe())
	if err := keeper.Start(); err != nil {
		return nil, err
	}
	if _, err := bufio.NewReader(answer).ReadString('\n'); err != nil {
		h.remove()
		return nil, fmt.Errorf("%s (%v)", bytes.TrimSpace(complaint.Bytes()), keeper.ProcessState)
	}
	return h, nil
}

func (h *host) remove() {
	_ = h.pipe.Close()
	_ = h.keeper.Wait()
}

func (h *host) pid() string { return strconv.Itoa(h.keeper.Process.Pid) }

// inside returns a command line that runs on the host.
func (h *host) inside(command ...string) []string {
	return append([]string{"nsenter", "--target", h.pid(), "--net", "--uts", "--ipc"}, command...)
}

// ip gives lines to the program ip on the host.
func (h *host) ip(lines ...string) error {
	words := h.inside("ip", "-batch", "-")
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Stdin = strings.NewReader(strings.Join(lines, "\n") + "\n")
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s (%w)", strings.Join(strings.Fields(string(output)), " "), err)
	}
	return nil
}

// hostPair is two hosts that a veth pair joins.
type hostPair struct {
	near, far *host
	agent     string // the script that mpirun uses in place of ssh
}

// newHostPair fails where this user may not create namespaces.
func (b *bench) newHostPair() (*hostPair, error) {
	near, err := newHost("near", "10.0.0.1")
	if err != nil {
		return nil, err
	}
	far, err := newHost("far", "10.0.0.2")
	if err != nil {
		near.remove()
		return nil, err
	}
	p := &hostPair{near, far, b.fresh("enter-far")}
	if err := p.connect(); err != nil {
		p.remove()
		return nil, err
	}
	check(os.WriteFile(p.agent, fmt.Appendf(nil, "#!/bin/sh\nshift\nexec %s sh -c \"$*\"\n", strings.Join(far.inside(), " ")), 0o777))
	return p, nil
}

func (p *hostPair) connect() error {
	if err := p.near.ip(fmt.Sprintf("link add %[1]s type veth peer name %[1]s netns %s", linkName, p.far.pid())); err != nil {
		return err
	}
	for _, h := range []*host{p.near, p.far} {
		if err := h.ip("link set lo up", fmt.Sprintf("address add %s/30 dev %s", h.address, linkName), "link set "+linkName+" up"); err != nil {
			return err
		}
	}
	return nil
}

func (p *hostPair) remove() {
	p.near.remove()
	p.far.remove()
	check(os.RemoveAll(p.agent))
}

// launch returns the command line that starts some processes on each host. TCP is their only transport.
func (p *hostPair) launch(each int, program ...string) []string {
	return p.near.inside(slices.Concat([]string{
		mpitest.OpenMPI.Tool("mpirun"), "--allow-run-as-root", "--bind-to", "none",
		"--host", fmt.Sprintf("%s:%d,%s:%[2]d", p.near.address, each, p.far.address), "-n", strconv.Itoa(2 * each),
		"--mca", "plm", "rsh", "--mca", "plm_rsh_agent", p.agent, "--mca", "oob_tcp_if_include", linkNetwork,
		"--mca", "pml", "ob1", "--mca", "btl", "self,tcp", "--mca", "btl_tcp_if_include", linkNetwork,
		"--mca", "mpi_yield_when_idle", "1",
	}, program)...)
}

// crossed returns the bytes that the link has carried so far, both ways and with all headers.
func (p *hostPair) crossed() int64 {
	_, line, _ := strings.Cut(string(must(os.ReadFile("/proc/"+p.near.pid()+"/net/dev"))), linkName+":")
	counters := strings.Fields(line)
	const sent = 8 // the columns of what was received come first
	return must(strconv.ParseInt(counters[0], 10, 64)) + must(strconv.ParseInt(counters[sent], 10, 64))
}
