package migrations_test

import (
	"context"
	"fmt"
	"log"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/mandated-ap2/mandated/internal/pgtest"
	"github.com/mandated-ap2/mandated/migrations"
)

func ExampleApply() {
	ctx := context.Background()
	pool, err := pgxpool.New(ctx, pgtest.ExampleURL()) // or your own postgres:// URL
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Close()

	fmt.Println("the first start:", migrations.Apply(ctx, pool))
	fmt.Println("the next:", migrations.Apply(ctx, pool))
	// Output:
	// the first start: <nil>
	// the next: <nil>
}
