package postgres

// port only names the socket file: nothing listens on the network.
const port = "5432"

// settings are given on the command line, so no file can override them.
var settings = []string{
	"--listen_addresses=",
	"--port=" + port,
	"--unix_socket_permissions=0700",

	// A payment that was acknowledged survives a power cut.
	"--fsync=on",
	"--synchronous_commit=on",
	"--full_page_writes=on",

	// Many small writes and index look-ups, on a machine shared with the service.
	"--shared_buffers=128MB",
	"--wal_buffers=4MB",
	"--max_wal_size=2GB",
	"--checkpoint_timeout=15min",
	"--random_page_cost=1.1",
	"--max_parallel_workers_per_gather=0",
	"--jit=off",

	// A statement's error can quote its values, in the message as well as in the
	// detail. The level "log" ranks above "error", so only the client gets those.
	"--log_min_messages=log",
	"--log_min_error_statement=panic",
	"--log_error_verbosity=terse",
	"--log_statement=none",
	"--log_parameter_max_length=0",
	"--log_checkpoints=off",

	// The form that serverLog reads.
	"--log_destination=stderr",
	"--logging_collector=off",
	"--log_line_prefix=",
	"--lc_messages=C",
}
