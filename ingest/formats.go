package ingest

import (
	"github.com/tracecomp/tracecomp/ingest/internal/csvtrace"
	"github.com/tracecomp/tracecomp/ingest/internal/dumpi"
	"github.com/tracecomp/tracecomp/ingest/internal/eventlog"
	"github.com/tracecomp/tracecomp/ingest/internal/graphml"
	"github.com/tracecomp/tracecomp/ingest/internal/otf2"
	"github.com/tracecomp/tracecomp/ingest/internal/paraver"
	"github.com/tracecomp/tracecomp/ingest/internal/simgrid"
	"github.com/tracecomp/tracecomp/ingest/internal/source"
	"github.com/tracecomp/tracecomp/ingest/internal/tcz"
)

// formats are tried in order, so those with the surest signature come first.
var formats = []source.Format{
	tcz.Format,
	eventlog.Format,
	dumpi.Format,
	otf2.Format,
	paraver.Format,
	graphml.Format,
	csvtrace.Format,
	simgrid.Format,
}
