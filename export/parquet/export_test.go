package parquet

// WriteInSegments lets a test cut a short run.
var WriteInSegments = write
