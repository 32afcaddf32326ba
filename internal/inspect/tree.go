package inspect

import (
	"fmt"
	"strings"

	"github.com/mandated-ap2/mandated/internal/terminal"
)

type node struct {
	text     string
	children []node
}

// String draws the token as a tree that is safe to print.
func (t *Token) String() string {
	var out strings.Builder
	out.WriteString("NOT VERIFIED: no signature, binding, time or constraint was checked.\n")
	for i, part := range t.Parts {
		tree := part.tree()
		if len(t.Parts) > 1 {
			tree.text = fmt.Sprintf("%d. %s", i+1, tree.text)
		}
		out.WriteByte('\n')
		tree.draw(&out, "", "")
	}
	if r := t.References; r != nil {
		out.WriteByte('\n')
		forms := []node{{text: "sd_hash: " + r.SDHash}, {text: "jwt: " + r.JWT}, {text: "presentation: " + r.Presentation}}
		node{"references", forms}.draw(&out, "", "")
	}
	return out.String()
}

func (p Part) tree() node {
	root := node{text: p.Kind}
	if p.ID != "" {
		root.children = append(root.children, node{text: "id: " + p.ID})
	}
	header := fmt.Sprintf("header: alg %s, typ %q, kid %q", p.Header.Algorithm, p.Header.Type, p.Header.KeyID)
	if n := len(p.Header.X5C); n > 0 {
		header += fmt.Sprintf(", x5c of length %d", n)
	}
	claims := marks{setOf(p.Disclosed), setOf(p.Withheld)}.node("claims", p.Claims, place{})
	root.children = append(root.children, node{text: "hash: " + p.Hash}, node{text: header}, claims)
	return root
}

func setOf(pointers []string) map[string]bool {
	set := make(map[string]bool, len(pointers))
	for _, pointer := range pointers {
		set[pointer] = true
	}
	return set
}

func (n node) draw(out *strings.Builder, branch, indent string) {
	out.WriteString(branch + terminal.Safe(n.text) + "\n")
	for i, child := range n.children {
		if i < len(n.children)-1 {
			child.draw(out, indent+"├─ ", indent+"│  ")
		} else {
			child.draw(out, indent+"└─ ", indent+"   ")
		}
	}
}
