package stripetest

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"time"
)

const (
	defaultPage = 10
	largestPage = 100
	searchLag   = time.Hour
)

func (s *Server) list(r *http.Request, _ Act) reply {
	from, _ := strconv.ParseInt(r.Form.Get("created[gte]"), 10, 64) // absent means 0
	customer, after := r.Form.Get("customer"), r.Form.Get("starting_after")
	return s.page(r, "list", func(i *Intent) bool {
		return i.Created >= from && (customer == "" || i.Customer == customer) && (after == "" || i.ID < after)
	})
}

var metadataQuery = regexp.MustCompile(`^metadata\[['"](.+)['"]\]:['"](.*)['"]$`)

// search is as far behind as Stripe says that it can be.
func (s *Server) search(r *http.Request, _ Act) reply {
	query := metadataQuery.FindStringSubmatch(r.Form.Get("query"))
	if query == nil {
		return refuse(http.StatusBadRequest, Error{Type: invalidRequest, Message: "the stand-in searches by one metadata value"})
	}
	indexed := s.now().Add(-searchLag).Unix()
	return s.page(r, "search_result", func(i *Intent) bool { return i.Created <= indexed && i.Metadata[query[1]] == query[2] })
}

// page gives the newest intents that match.
func (s *Server) page(r *http.Request, kind string, matches func(*Intent) bool) reply {
	limit, err := strconv.Atoi(cmp.Or(r.Form.Get("limit"), strconv.Itoa(defaultPage)))
	if err != nil || limit < 1 || limit > largestPage {
		return refuse(http.StatusBadRequest, Error{Type: invalidRequest, Code: "parameter_invalid_integer"})
	}
	found := slices.DeleteFunc(slices.Clone(s.intents), func(i *Intent) bool { return !matches(i) })
	slices.Reverse(found)
	return reply{http.StatusOK, encode(struct {
		Object  string    `json:"object"`
		Data    []*Intent `json:"data"`
		HasMore bool      `json:"has_more"`
	}{kind, found[:min(limit, len(found))], len(found) > limit})}
}
