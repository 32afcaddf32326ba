package budget

// A shelf is the rows of one table that a batch has asked for. A row that does
// not exist is there as the zero value.
type shelf[K comparable, V any] struct {
	load   func() // loads what every shelf of the book wants
	rows   map[K]V
	wanted []K // asked for, and still to be loaded
	edits  map[K]edit
	edited []K // in the order of their first edit
}

type edit int

const (
	inserted edit = iota + 1
	updated
)

// want asks for a row, and returns it if it has been loaded.
func (s *shelf[K, V]) want(key K) V {
	row, asked := s.rows[key]
	if !asked {
		s.put(key, row)
		s.wanted = append(s.wanted, key)
	}
	return row
}

// get returns a row, at the price of a round trip if it was not gathered.
func (s *shelf[K, V]) get(key K) V {
	s.want(key)
	if len(s.wanted) > 0 {
		s.load()
	}
	return s.rows[key]
}

func (s *shelf[K, V]) put(key K, row V) {
	if s.rows == nil {
		s.rows = map[K]V{}
	}
	s.rows[key] = row
}

func (s *shelf[K, V]) add(key K, row V) {
	s.put(key, row)
	s.mark(key, inserted)
}

func (s *shelf[K, V]) touch(key K) { s.mark(key, updated) }

func (s *shelf[K, V]) mark(key K, how edit) {
	if s.edits == nil {
		s.edits = map[K]edit{}
	}
	if s.edits[key] == 0 {
		s.edits[key] = how
		s.edited = append(s.edited, key)
	}
}

// takeWanted returns the keys to load next.
func (s *shelf[K, V]) takeWanted() []K {
	keys := s.wanted
	s.wanted = nil
	return keys
}

// changed returns the rows to insert, or those to update.
func (s *shelf[K, V]) changed(how edit) []V {
	var rows []V
	for _, key := range s.edited {
		if s.edits[key] == how {
			rows = append(rows, s.rows[key])
		}
	}
	return rows
}
