package analyze

// With these, a test can cut a short run.
var (
	CheckInSegments     = checkInSegments
	SummarizeInSegments = summarizeInSegments
	SurveyInSegments    = surveyInSegments
)
