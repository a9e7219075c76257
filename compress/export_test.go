package compress

// OutlineInSegments lets a test cut a short run.
var OutlineInSegments = outlineInSegments
