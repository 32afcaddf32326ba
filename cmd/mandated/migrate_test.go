package main

import "testing"

func TestMigrateSetsUpADatabase(t *testing.T) {
	s := newShell(t)
	database := " --database-url '" + startDatabase(t) + "'"
	s.ok("mandated migrate"+database, "up to date")
	s.ok("mandated check"+database, "differences: 0")
	s.exits(1, "mandated migrate --distribute"+database, "CREATE EXTENSION citus")
	s.exits(2, "mandated migrate --distribute --shards 0"+database, "--shards must be from 1")
	s.exits(2, "mandated migrate", "--database-url is required")
}
