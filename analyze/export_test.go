package analyze

// With these, a test can cut a short run.
var (
	CheckInSegments  = checkInSegments
	SurveyInSegments = surveyInSegments
)
