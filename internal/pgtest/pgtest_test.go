package pgtest

import "testing"

func TestMain(m *testing.M) { Main(m) }

func TestEachDatabaseIsMigratedSeparateAndDropped(t *testing.T) {
	pool := Pool(t)
	var other string
	t.Run("another test", func(t *testing.T) {
		pool := Pool(t)
		other = pool.Config().ConnConfig.Database
		if _, err := pool.Exec(t.Context(), "DELETE FROM goose_db_version"); err != nil {
			t.Fatal(err)
		}
	})
	var migrated, left bool
	err := pool.QueryRow(t.Context(), `SELECT
		EXISTS (SELECT FROM goose_db_version WHERE version_id = 1),
		EXISTS (SELECT FROM pg_database WHERE datname = $1)`, other).Scan(&migrated, &left)
	if err != nil || !migrated || left {
		t.Errorf("migrated = %t, the other database is left = %t, error %v", migrated, left, err)
	}
}
