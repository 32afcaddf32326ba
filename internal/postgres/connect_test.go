package postgres

import (
	"strings"
	"testing"
)

func TestABadURLIsNotQuoted(t *testing.T) {
	for _, url := range []string{
		"host=/nonexistent password = hush sslmode=bogus connect_timeout=soon",
		"host=/nonexistent password='it\\'s hush' connect_timeout=soon",
		"postgres://user:hush/hush@/db",
		"postgres://user:hush%zz@/db?host=/nonexistent",
		"postgres:/user:hush:hush@/db",
	} {
		_, err := Connect(t.Context(), url)
		if err == nil || strings.Contains(err.Error(), "hush") || !strings.Contains(err.Error(), "--database-url") {
			t.Errorf("%s gave %v", url, err)
		}
	}
}
