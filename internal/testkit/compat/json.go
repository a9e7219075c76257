package compat

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// JSON allows added keys. The released keys must keep their order.
func JSON(release, current []byte) error {
	if bytes.Equal(release, current) {
		return nil
	}
	want, got := json.NewDecoder(bytes.NewReader(release)), json.NewDecoder(bytes.NewReader(current))
	want.UseNumber()
	got.UseNumber()
	return compareValues(want, got, "")
}

// compareValues reads one value from each decoder. It goes token by token, because a graph can take hundreds of megabytes.
func compareValues(want, got *json.Decoder, path string) error {
	wanted, err := want.Token()
	if err != nil {
		return fmt.Errorf("the release's JSON at %q: %w", path, err)
	}
	found, err := got.Token()
	if err != nil {
		return fmt.Errorf("the JSON at %q: %w", path, err)
	}
	switch {
	case wanted != found:
		return fmt.Errorf("%s was %v and is %v", path, wanted, found)
	case wanted == json.Delim('{'):
		err = compareObjects(want, got, path)
	case wanted == json.Delim('['):
		err = compareArrays(want, got, path)
	default:
		return nil
	}
	if err != nil {
		return err
	}
	return compareValues(want, got, path) // the closing brackets
}

func compareArrays(want, got *json.Decoder, path string) error {
	for i := 0; want.More() || got.More(); i++ {
		if want.More() != got.More() {
			return fmt.Errorf("%s has another length: one list ends after %d items", path, i)
		}
		if err := compareValues(want, got, fmt.Sprintf("%s[%d]", path, i)); err != nil {
			return err
		}
	}
	return nil
}

func compareObjects(want, got *json.Decoder, path string) error {
	for want.More() {
		key, err := want.Token()
		if err != nil {
			return err
		}
		member := fmt.Sprint(path, ".", key)
		if !skipTo(got, key) {
			return fmt.Errorf("%s is missing", member)
		}
		if err := compareValues(want, got, member); err != nil {
			return err
		}
	}
	skipTo(got, nil)
	return nil
}

// skipTo reads an object's members up to the value of a key, and reports whether it found the key.
func skipTo(object *json.Decoder, key json.Token) bool {
	for object.More() {
		found, err := object.Token()
		if err != nil {
			return false
		}
		if found == key {
			return true
		}
		if object.Decode(new(json.RawMessage)) != nil {
			return false
		}
	}
	return false
}
