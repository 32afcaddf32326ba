package api

// The formats of an export.
const (
	CSV       = "csv"
	JSONLines = "jsonl"
)

// ExportCutOff ends an export that failed after it began. It is neither a row nor JSON, so a reader of either stops at it.
const ExportCutOff = "\nINCOMPLETE: this \"export\" was cut off\n"

// An ExportQuery selects the attempts to export. It takes no Page. The default Format is [CSV].
type ExportQuery struct {
	Format string `query:"format" validate:"omitempty,oneof=csv jsonl"`
	AttemptQuery
}
