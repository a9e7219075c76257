package main

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"regexp"
	"strconv"
	"strings"
)

// respelled returns the graph of a halo with its nodes and edges spelled otherwise.
func (b *bench) respelled(name string, respell func(elements []string)) string {
	return b.input("halo-"+name+".graphml", func(path string) {
		text := string(must(os.ReadFile(b.halo("halo.graphml", "64", "1300", "6"))))
		first, end := strings.Index(text, "<node"), strings.LastIndex(text, "</graph>")
		elements := strings.Split(strings.NewReplacer("</node>", "</node>\x00", "</edge>", "</edge>\x00").Replace(text[first:end]), "\x00")
		respell(elements)
		check(os.WriteFile(path, []byte(text[:first]+strings.Join(elements, "")+text[end:]), 0o600))
	})
}

func shuffle(elements []string) {
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(elements), reflect.Swapper(elements))
}

func hideIDs(elements []string) {
	id := regexp.MustCompile(`"n\d+"`)
	for i := range elements {
		elements[i] = id.ReplaceAllStringFunc(elements[i], func(own string) string { return fmt.Sprintf(`"%.8x"`, sha256.Sum256([]byte(own))) })
	}
}

// spellAsNetworkx gives whole numbers a point, lets edges close themselves, and writes times as Python does.
func spellAsNetworkx(elements []string) {
	number := regexp.MustCompile(`>[\d.]+<`)
	for i := range elements {
		elements[i] = number.ReplaceAllStringFunc(strings.Replace(elements[i], ">\n    </edge>", " />", 1), func(own string) string {
			text := fmt.Sprint(must(strconv.ParseFloat(own[1:len(own)-1], 64)))
			if !strings.ContainsAny(text, ".e") {
				text += ".0"
			}
			return ">" + text + "<"
		})
	}
}
