package sequencer

import (
	"golang.org/x/mod/sumdb/tlog"

	"github.com/mandated-ap2/mandated/internal/auditlog"
)

// A round is leaves that are appended together, in the form in which they are stored.
type round struct {
	size      int64 // of the tree, with these leaves
	firstHash int64 // the storage index of the first of hashes
	hashes    []byte
	edge      map[int64]tlog.Hash // the roots of the earlier tree's complete subtrees: all that appending reads of it
	runs      []run

	leaf []byte // reused
}

func newRound(size int64, stored tlog.HashReader) (*round, error) {
	r := &round{size: size, firstHash: tlog.StoredHashCount(size), edge: map[int64]tlog.Hash{}}
	_, err := tlog.TreeHash(size, tlog.HashReaderFunc(func(indexes []int64) ([]tlog.Hash, error) {
		hashes, err := stored.ReadHashes(indexes)
		for i, hash := range hashes {
			r.edge[indexes[i]] = hash
		}
		return hashes, err
	}))
	return r, err
}

// ReadHashes makes a round a [tlog.HashReader] for its own next leaf.
func (r *round) ReadHashes(indexes []int64) ([]tlog.Hash, error) {
	hashes := make([]tlog.Hash, len(indexes))
	for i, index := range indexes {
		if index < r.firstHash {
			hashes[i] = r.edge[index]
		} else {
			hashes[i] = tlog.Hash(r.hashes[(index-r.firstHash)*tlog.HashSize:])
		}
	}
	return hashes, nil
}

func (r *round) add(e *auditlog.Event) error {
	r.leaf = e.AppendLeaf(r.leaf[:0])
	hashes, err := tlog.StoredHashes(r.size, r.leaf, r)
	for _, hash := range hashes {
		r.hashes = append(r.hashes, hash[:]...)
	}
	if last := len(r.runs) - 1; last >= 0 && r.runs[last].Account == e.Account && r.runs[last].LastSeq+1 == e.Seq {
		r.runs[last].LastSeq = e.Seq
	} else {
		r.runs = append(r.runs, run{e.Account, e.Seq, e.Seq, r.size})
	}
	r.size++
	return err
}
