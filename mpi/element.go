package mpi

import (
	"reflect"
	"sync"
	"unsafe"
)

// bytesOf returns the memory of a buffer, whose elements must be free of pointers.
func bytesOf[T any](c *Comm, f function, buffer []T) []byte {
	if t := reflect.TypeFor[T](); !isPlain(t) {
		c.self.misuse(f, "elements of type %s hold pointers, and cannot be sent", t)
	}
	if c.self.blanks = 0; sizeOf[T]() == 0 {
		c.self.blanks = len(buffer)
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(buffer))), len(buffer)*sizeOf[T]())
}

func sizeOf[T any]() int {
	var element T
	return int(unsafe.Sizeof(element))
}

var plainStructs sync.Map // reflect.Type to bool

func isPlain(t reflect.Type) bool {
	switch kind := t.Kind(); kind {
	case reflect.Array:
		return isPlain(t.Elem())
	case reflect.Struct:
		plain, known := plainStructs.Load(t)
		if !known {
			plain = true
			for field := range t.Fields() {
				plain = plain == true && isPlain(field.Type)
			}
			plainStructs.Store(t, plain)
		}
		return plain == true
	default:
		return kind >= reflect.Bool && kind <= reflect.Complex128
	}
}
