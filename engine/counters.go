package engine

// Counters maps a counter's name to its value.
type Counters map[string]int64

// Hadoop's counters.
const (
	MapInputRecords      = "MAP_INPUT_RECORDS"
	MapOutputRecords     = "MAP_OUTPUT_RECORDS"
	CombineInputRecords  = "COMBINE_INPUT_RECORDS"
	CombineOutputRecords = "COMBINE_OUTPUT_RECORDS"
	SpilledRecords       = "SPILLED_RECORDS"
	ReduceShuffleBytes   = "REDUCE_SHUFFLE_BYTES"
	ReduceInputGroups    = "REDUCE_INPUT_GROUPS"
	ReduceInputRecords   = "REDUCE_INPUT_RECORDS"
	ReduceOutputRecords  = "REDUCE_OUTPUT_RECORDS"
	BytesRead            = "BYTES_READ"
	BytesWritten         = "BYTES_WRITTEN"
	TotalLaunchedMaps    = "TOTAL_LAUNCHED_MAPS"
	TotalLaunchedReduces = "TOTAL_LAUNCHED_REDUCES"
)

// Counters of lines that make no record, which Hadoop does not count.
const (
	SkippedHeaderLines = "SKIPPED_HEADER_LINES"
	SkippedBlankLines  = "SKIPPED_BLANK_LINES"
	SkippedLongLines   = "SKIPPED_LONG_LINES"
)

func (c Counters) add(other Counters) {
	for name, n := range other {
		c[name] += n
	}
}
