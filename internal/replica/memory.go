package replica

import (
	"os"
	"runtime/debug"
)

// softMemoryLimit leaves room, within 512 MB, for the program's own pages and for a late collection.
const softMemoryLimit = 384 << 20

// LimitMemory has the whole process collect garbage sooner as it nears its bound, unless GOMEMLIMIT
// sets another. The HTTP server bounds what is live, and the heap would otherwise grow to twice that.
func LimitMemory() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
	}
}
