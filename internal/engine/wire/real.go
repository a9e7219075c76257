//go:build mpi

package wire

/*
#cgo !mpi_custom pkg-config: mpi
#include <mpi.h>
#include <stdlib.h>

// Handles are macros whose types differ between MPIs, so they stay on this side.
typedef struct { MPI_Comm comm; MPI_Message message; MPI_Request *requests; int *indices; int count, room; } channel;

static int start(int *process, int *processes, int *highest_tag) {
	int provided, found, *bound;
	MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
	MPI_Comm_rank(MPI_COMM_WORLD, process);
	MPI_Comm_size(MPI_COMM_WORLD, processes);
	MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &bound, &found);
	*highest_tag = found ? *bound : 32767;
	return provided >= MPI_THREAD_SERIALIZED;
}

static void abort_job(int status) { MPI_Abort(MPI_COMM_WORLD, status); }

static void *need(void *memory) {
	if (!memory) abort_job(2);
	return memory;
}

static channel *open_channel(void) {
	channel *c = need(calloc(1, sizeof *c));
	MPI_Comm_dup(MPI_COMM_WORLD, &c->comm);
	return c;
}

static void close_channel(channel *c) {
	MPI_Comm_free(&c->comm);
	free(c->requests);
	free(c->indices);
	free(c);
}

enum { POST, OFFER, FETCH };

static void begin(channel *c, int what, void *data, int size, int peer, int tag) {
	if (c->count == c->room) {
		c->room = 2 * c->room + 16;
		c->requests = need(realloc(c->requests, c->room * sizeof *c->requests));
		c->indices = need(realloc(c->indices, c->room * sizeof *c->indices));
	}
	MPI_Request *r = &c->requests[c->count++];
	if (what == POST) MPI_Isend(data, size, MPI_BYTE, peer, tag, c->comm, r);
	else if (what == OFFER) MPI_Issend(data, size, MPI_BYTE, peer, tag, c->comm, r);
	else MPI_Irecv(data, size, MPI_BYTE, peer, tag, c->comm, r);
}

// finish drops the requests that have ended, and lists where they were in ascending order.
static int finish(channel *c) {
	int ended, kept = 0;
	MPI_Status *ignored = MPI_STATUSES_IGNORE;
	MPI_Testsome(c->count, c->requests, &ended, c->indices, *(MPI_Status *volatile *)&ignored);
	if (ended == 0 || ended == MPI_UNDEFINED) return 0;
	for (int i = 0; i < c->count; i++)
		if (c->requests[i] == MPI_REQUEST_NULL) c->indices[i - kept] = i;
		else c->requests[kept++] = c->requests[i];
	c->count = kept;
	return ended;
}

typedef struct { int from, size; } notice;

static notice look(channel *c) {
	int found;
	MPI_Status status;
	notice n = {-1, 0};
	MPI_Improbe(MPI_ANY_SOURCE, 0, c->comm, &found, &c->message, &status);
	if (found) {
		n.from = status.MPI_SOURCE;
		MPI_Get_count(&status, MPI_BYTE, &n.size);
	}
	return n;
}

static void take(channel *c, void *buffer, int size) { MPI_Mrecv(buffer, size, MPI_BYTE, &c->message, MPI_STATUS_IGNORE); }
*/
import "C"

import (
	"errors"
	"runtime"
	"slices"
	"sync/atomic"
	"unsafe"
)

var joined atomic.Bool

type job struct {
	process, processes, highestTag C.int
	leave, left                    chan struct{}
}

// Join is MPI_Init, which a process may call once.
func Join() (Job, error) {
	if joined.Swap(true) {
		return nil, errors.New("a process can join its MPI job only once")
	}
	j := &job{leave: make(chan struct{}), left: make(chan struct{})}
	usable := make(chan bool)
	go func() {
		runtime.LockOSThread() // MPI must be finalized by the thread that started it
		var process, processes, highestTag C.int
		ok := C.start(&process, &processes, &highestTag) != 0
		j.process, j.processes, j.highestTag = process, processes, highestTag
		usable <- ok
		<-j.leave
		C.MPI_Finalize()
		close(j.left)
	}()
	if !<-usable {
		j.Leave()
		return nil, errors.New("this MPI lacks MPI_THREAD_SERIALIZED, which goroutines need")
	}
	return j, nil
}

func (j *job) Place() (process, processes int) { return int(j.process), int(j.processes) }
func (j *job) Abort(status int)                { C.abort_job(C.int(status)) }

func (j *job) Leave() {
	close(j.leave)
	<-j.left
}

func (j *job) Open() Channel {
	return &channel{handle: C.open_channel(), highestTag: int(j.highestTag), offered: map[int]bool{}}
}

type channel struct {
	handle              *C.channel
	pending             []*transfer // parallel to the channel's requests
	offered             map[int]bool
	lastTag, highestTag int
}

// transfer keeps memory in place for MPI until all its pieces have ended.
type transfer struct {
	pinner runtime.Pinner
	pieces int
	done   func()
}

func (c *channel) begin(what C.int, data []byte, peer, tag int, done func()) {
	t := &transfer{done: done}
	if len(data) > 0 {
		t.pinner.Pin(&data[0])
	}
	for t.pieces == 0 || len(data) > 0 {
		size := min(len(data), MaxPacket) // counts are ints
		var start unsafe.Pointer
		if size > 0 {
			start = unsafe.Pointer(&data[0])
		}
		C.begin(c.handle, what, start, C.int(size), C.int(peer), C.int(tag))
		c.pending, data = append(c.pending, t), data[size:]
		t.pieces++
	}
}

func (c *channel) Post(packet []byte, to int) { c.begin(C.POST, packet, to, 0, func() {}) }

func (c *channel) Offer(data []byte, to int, done func()) int {
	tag := c.lastTag%c.highestTag + 1
	for c.offered[tag] {
		tag = tag%c.highestTag + 1
	}
	c.lastTag, c.offered[tag] = tag, true
	c.begin(C.OFFER, data, to, tag, func() {
		delete(c.offered, tag)
		done()
	})
	return tag
}

func (c *channel) Fetch(buffer []byte, from, tag int, done func()) {
	c.begin(C.FETCH, buffer, from, tag, done)
}

func (c *channel) Collect() ([]byte, int) {
	n := C.look(c.handle)
	if n.from < 0 {
		return nil, 0
	}
	packet := make([]byte, n.size)
	C.take(c.handle, unsafe.Pointer(unsafe.SliceData(packet)), n.size)
	return packet, int(n.from)
}

func (c *channel) Progress() (ended, pending int) {
	if len(c.pending) > 0 {
		ended = int(C.finish(c.handle))
	}
	if ended == 0 {
		return 0, len(c.pending)
	}
	for _, i := range unsafe.Slice(c.handle.indices, ended) {
		t := c.pending[i]
		c.pending[i] = nil
		t.pieces--
		if t.pieces == 0 {
			t.pinner.Unpin()
			t.done()
		}
	}
	c.pending = slices.DeleteFunc(c.pending, func(t *transfer) bool { return t == nil })
	return ended, len(c.pending)
}

func (c *channel) Close() { C.close_channel(c.handle) }
