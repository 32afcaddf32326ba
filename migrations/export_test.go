package migrations

// ShardKeys returns the column that shards each sharded table.
func ShardKeys() map[string]string {
	keys := map[string]string{}
	for _, s := range shardedTables {
		keys[s.table] = s.key
	}
	return keys
}
