package otf2

// WriteInSegments lets a test cut a short run.
var WriteInSegments = write
