package mandate

// network moves quantities from nodes that have some to nodes that lack some, along arcs of no limit.
// It is Dinic's maximum flow, except that one round serves lacking nodes at every distance.
type network struct {
	nodes []node
	arcs  []arc // an arc at an even index is followed by its reverse
	steps int   // arcs looked at so far
}

type node struct {
	balance int64 // what it has left, or lacks if negative
	first   int   // its list of arcs
	current int   // the first of those that may still carry something in this round
	level   int   // its distance from a node that has something left
}

type arc struct {
	to, next int
	room     int64
}

const (
	none = -1
	// maxStepsPerArc keeps the work linear, even on a graph that is built to be slow.
	maxStepsPerArc = 1024
)

// add returns the index of a new node. Balances on either side of zero may sum to at most [MaxMinor].
func (n *network) add(balance int64) int {
	n.nodes = append(n.nodes, node{balance: balance, first: none})
	return len(n.nodes) - 1
}

func (n *network) connect(from, to int) {
	n.arcs = append(n.arcs, arc{to, n.nodes[from].first, MaxMinor}, arc{from, n.nodes[to].first, 0})
	n.nodes[from].first, n.nodes[to].first = len(n.arcs)-2, len(n.arcs)-1
}

// balance moves all that it can. It reports whether every node ends at zero, unless it gave up undecided.
func (n *network) balance() (balanced, decided bool) {
	for n.layer() {
		for i := range n.nodes {
			if n.steps > maxStepsPerArc*len(n.arcs) {
				return false, false
			}
			if left := n.nodes[i].balance; left > 0 {
				n.nodes[i].balance -= n.push(i, left)
			}
		}
	}
	for _, v := range n.nodes {
		if v.balance != 0 {
			return false, true
		}
	}
	return true, true
}

// layer starts a round with a breadth-first search, and reports whether that reached a lacking node.
func (n *network) layer() (reached bool) {
	queue := make([]int, 0, len(n.nodes))
	for i := range n.nodes {
		v := &n.nodes[i]
		v.level, v.current = none, v.first
		if v.balance > 0 {
			v.level, queue = 0, append(queue, i)
		}
	}
	for head := 0; head < len(queue); head++ {
		v := n.nodes[queue[head]]
		reached = reached || v.balance < 0
		for i := v.first; i != none; i = n.arcs[i].next {
			if a := n.arcs[i]; a.room > 0 && n.nodes[a.to].level == none {
				n.nodes[a.to].level, queue = v.level+1, append(queue, a.to)
			}
		}
	}
	n.steps += len(n.arcs)
	return reached
}

// push offers a quantity to a node and those beyond it, and returns how much they took.
func (n *network) push(at int, offered int64) int64 {
	v := &n.nodes[at]
	taken := min(offered, max(0, -v.balance))
	v.balance += taken
	for taken < offered && v.current != none {
		n.steps++
		a := &n.arcs[v.current]
		if a.room > 0 && n.nodes[a.to].level == v.level+1 {
			moved := n.push(a.to, min(offered-taken, a.room))
			a.room -= moved
			n.arcs[v.current^1].room += moved
			taken += moved
		}
		if taken < offered {
			v.current = a.next
		}
	}
	return taken
}
