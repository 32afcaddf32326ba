package budget

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
)

// A Page asks for part of a list. A list returns the next page's cursor, or "" at its end.
type Page struct {
	Limit  int // at least 1
	Cursor string
}

// ErrBadCursor says that a cursor did not come from this list.
var ErrBadCursor = errors.New("the cursor is not one that this list returned")

// Position reads the cursor, if there is one, into what [Cut] made it from.
func (p Page) Position(into any) error {
	if p.Cursor == "" {
		return nil
	}
	text, err := base64.RawURLEncoding.DecodeString(p.Cursor)
	if err != nil || strings.Contains(string(text), `\u0000`) || json.Unmarshal(text, into, json.RejectUnknownMembers(true)) != nil {
		return ErrBadCursor
	}
	return nil
}

// Cut keeps a page's worth of rows and, if there were more, makes a cursor from the last one's position.
func Cut[R, P any](page Page, rows []R, position func(R) P) ([]R, string, error) {
	if len(rows) <= page.Limit {
		return rows, "", nil
	}
	cursor, err := json.Marshal(position(rows[page.Limit-1]))
	return rows[:page.Limit], base64.RawURLEncoding.EncodeToString(cursor), err
}

// conditions builds a WHERE clause. Values only ever travel as parameters.
type conditions struct {
	terms []string
	args  []any
}

// add takes a term with a %s for each value.
func (c *conditions) add(term string, values ...any) {
	c.terms = append(c.terms, c.bind(term, values...))
}

func (c *conditions) bind(text string, values ...any) string {
	names := make([]any, len(values))
	for i, value := range values {
		c.args = append(c.args, value)
		names[i] = fmt.Sprintf("$%d", len(c.args))
	}
	return fmt.Sprintf(text, names...)
}

// equal adds a term unless the value is blank.
func (c *conditions) equal(column, value string) {
	if value != "" {
		c.add(column+" = %s", value)
	}
}

func (c *conditions) String() string {
	return strings.Join(append([]string{"true"}, c.terms...), " AND ")
}

// list runs a query for one page.
func list[R, P any](ctx context.Context, l *Ledger, page Page, scan pgx.RowToFunc[*R], position func(*R) P, sql string, args []any) ([]*R, string, error) {
	sql = fmt.Sprintf("%s LIMIT %d", sql, page.Limit+1)
	rows, err := all(ctx, l, scan, sql, args...)
	if err != nil {
		return nil, "", err
	}
	return Cut(page, rows, position)
}
