package replica

import (
	"os"
	"runtime/debug"
)

// softMemoryLimit leaves room, within 512 MB, for the program's own pages and for a late collection.
const softMemoryLimit = 384 << 20

// ballast is never touched, so it takes no memory. It makes a small heap count as a larger
// one, which the collector would otherwise go through every few hundred requests.
var ballast []byte

// LimitMemory has the whole process collect garbage sooner as it nears its bound, unless GOMEMLIMIT
// sets another. The HTTP server bounds what is live, and the heap would otherwise grow to twice that.
func LimitMemory() {
	if ballast == nil {
		ballast = make([]byte, 32<<20)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
	}
}
