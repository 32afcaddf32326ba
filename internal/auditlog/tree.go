package auditlog

import (
	"crypto/sha256"
	"slices"

	"golang.org/x/mod/sumdb/tlog"
)

// A tree computes a Merkle root from a stream of leaf hashes. It keeps only the roots of its complete subtrees.
type tree struct {
	size     int64
	subtrees []tlog.Hash // largest first
}

func (t *tree) add(hash tlog.Hash) {
	for n := t.size; n&1 == 1; n >>= 1 {
		last := len(t.subtrees) - 1
		hash, t.subtrees = tlog.NodeHash(t.subtrees[last], hash), t.subtrees[:last]
	}
	t.subtrees = append(t.subtrees, hash)
	t.size++
}

func (t *tree) root() tlog.Hash {
	if t.size == 0 {
		return sha256.Sum256(nil)
	}
	last := len(t.subtrees) - 1
	root := t.subtrees[last]
	for _, left := range slices.Backward(t.subtrees[:last]) {
		root = tlog.NodeHash(left, root)
	}
	return root
}
