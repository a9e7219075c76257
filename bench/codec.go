package main

import (
	"encoding/binary"
	"fmt"
	"os"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/tracecomp/tracecomp/internal/codec"
)

func benchCodec(b *bench) {
	const count, rounds = 4 << 20, 15
	sz3 := map[string]float64{"smooth": 22.9, "noisy": 7.0, "uniform": 2.4}
	port := must(zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1)))
	for _, signal := range codec.Signals {
		values, decoded := signal.Sample(count, 0), make([]float32, count)
		raw, path := must(binary.Append(nil, binary.LittleEndian, values)), b.fresh("values.f32")
		check(os.WriteFile(path, raw, 0o666))
		speed := func(took time.Duration) float64 { return float64(len(raw)) / took.Seconds() / 1e6 }

		var ours, theirs []byte
		encoding, porting := time.Hour, time.Hour
		for range rounds { // in turns, so that both meet the same disturbances
			encoding = min(encoding, fastest(1, func() { ours, _ = codec.Encode(ours[:0], values, codec.DefaultBound) }))
			porting = min(porting, fastest(1, func() { theirs = port.EncodeAll(raw, theirs[:0]) }))
		}
		decoding := fastest(rounds, func() { check(codec.Decode(decoded, ours)) })
		report := b.run("zstd", "-q", "-b3", "-i1", path).output
		zstdSpeed := numberAfter(`\)`, report)

		line := func(speed, ratio float64) string { return fmt.Sprintf("%.0f MB/s, ratio %.2f", speed, ratio) }
		b.figure(signal.Name+": the codec", line(speed(encoding), ratio(len(raw), len(ours)))+fmt.Sprintf(", decoding %.0f MB/s", speed(decoding)))
		b.figure(signal.Name+": zstd -3", line(zstdSpeed, numberAfter(`\(`, report)))
		b.figure(signal.Name+": klauspost's zstd at its default level", line(speed(porting), ratio(len(raw), len(theirs))))
		b.atLeast(signal.Name+": ratio, against that of SZ3 3.3.2", ratio(len(raw), len(ours)), sz3[signal.Name])
		b.atLeast(signal.Name+": times as fast as zstd -3", speed(encoding)/zstdSpeed, 1)
	}
}
