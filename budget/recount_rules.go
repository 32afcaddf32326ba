package budget

// counted is a sum of money as a mandate counts it: only if it has a budget.
func counted(sum string) string {
	return `CASE WHEN budget_max IS NULL THEN 0 ELSE coalesce(` + sum + `, 0) END`
}

var mandateCounters = comparison{"mandates", `
SELECT *, 'mandate ' || id AS subject, ` + readable("details") + `->'terms' AS terms FROM its_mandates FULL JOIN (
    SELECT account, m.id, count(*) AS n, count(*) FILTER (WHERE late) AS n_late,
           sum(amount) FILTER (WHERE state = 'succeeded') AS paid, sum(amount) FILTER (WHERE state <> 'succeeded') AS held,
           sum(amount) FILTER (WHERE late) AS paid_late, sum(amount) FILTER (WHERE NOT late) AS allowed
    FROM live, unnest(mandate_ids) m(id) GROUP BY 1, 2) t USING (account, id)`,
	[]field{
		{"settled", "settled", counted("paid")},
		{"reserved", "reserved", counted("held")},
		{"late_settled", "late_settled", counted("paid_late")},
		{"uses", "uses", "coalesce(n, 0)"},
		{"late_uses", "late_uses", "coalesce(n_late, 0)"},
		{"terms.budget", "terms->'budget'->>'max'", "budget_max"},
		{"terms.max_uses", "terms->>'max_uses'", "max_uses"},
		atMost("money allowed", "allowed", "budget_max"),
		atMost("uses allowed", "n - n_late", "max_uses"),
	},
}

var useTimes = comparison{"use times", `
WITH m AS (
    SELECT account, id, d.used_at, d.terms->>'frequency' IN ('DAILY', 'WEEKLY', 'BIWEEKLY', 'MONTHLY', 'QUARTERLY', 'ANNUALLY') AS spaced
    FROM its_mandates, json_to_record(` + readable("details") + `) d(terms json, used_at timestamptz[]))
SELECT account, 'mandate ' || id AS subject, used_at, times FROM m LEFT JOIN (
    SELECT account, id, array_agg(created_at ORDER BY created_at) AS times
    FROM (SELECT account, unnest(mandate_ids) AS id, created_at FROM live) u JOIN m USING (account, id)
    WHERE spaced GROUP BY 1, 2) t USING (account, id)`,
	[]field{{"used_at", "used_at", "times"}},
}

var accountCounters = comparison{"accounts", `
SELECT *, 'account' AS subject, ` + readable("settings") + `->'limits' AS limits FROM its_accounts
FULL JOIN (SELECT account, count(*) AS n, min(seq) AS lowest, max(seq) AS highest,
                  max(seq) FILTER (WHERE type IN ('account.put', 'account.limited', 'account.deleted')) AS configured
           FROM its_events GROUP BY 1) e USING (account)
FULL JOIN (SELECT account, count(*) AS n_unknown FROM its_attempts WHERE state = 'unknown' GROUP BY 1) a USING (account)`,
	[]field{
		{"last_seq", "last_seq", "coalesce(highest, 0)"},
		{"number of events", "n", "highest"},
		{"first event", "coalesce(lowest, 1)", "1"},
		{"settings_seq", "settings_seq", "coalesce(configured, 0)"},
		{"unknown", "unknown", "coalesce(n_unknown, 0)"},
		{"has a spent window", "usage->'spent' IS NOT NULL", "limits->'per_day' IS NOT NULL"},
		{"has a held window", "usage->'held' IS NOT NULL", "limits->'attempts' IS NOT NULL"},
	},
}

var windowTotals = comparison{"rolling limits", `
WITH w AS MATERIALIZED (
    SELECT account, key AS kind, (value->>'from')::timestamptz AS since, value->'totals' AS totals FROM its_accounts, json_each(usage))
SELECT account, rtrim(kind || ' window ' || unit) AS subject, total, actual
FROM (SELECT account, kind, key COLLATE "C" AS unit, value AS total FROM w, json_each_text(totals)) s FULL JOIN (
    SELECT account, kind, CASE kind WHEN 'spent' THEN currency ELSE '' END AS unit, sum(CASE kind WHEN 'spent' THEN amount ELSE 1 END) AS actual
    FROM its_attempts JOIN w USING (account)
    WHERE created_at > since AND state <> 'refused' AND (kind = 'held' OR state NOT IN ('failed', 'expired', 'cancelled'))
    GROUP BY 1, 2, 3) t USING (account, kind, unit)`,
	[]field{{"total", "coalesce(total, '0')", "coalesce(actual, 0)"}},
}

// A payee is known once it has been paid, or an attempt to pay it went from review to pending.
var knownPayees = comparison{"payees", `
SELECT account, 'payee ' || payee_id AS subject, paid, succeeded FROM its_payees FULL JOIN (
    SELECT account, payee_id, bool_or(state = 'succeeded') AS succeeded FROM its_attempts LEFT JOIN (
        SELECT account, attempt_id AS id, count(*) = 2 AS approved FROM its_events
        WHERE type IN ('attempt.review', 'attempt.pending') GROUP BY 1, 2) e USING (account, id)
    WHERE state = 'succeeded' OR approved GROUP BY 1, 2) t USING (account, payee_id)`,
	[]field{{"paid", "paid", "succeeded"}},
}

var refundRecords = comparison{"refunds", `
SELECT *, 'attempt ' || id || ', refund ' || refund AS subject, sum(kept) OVER (PARTITION BY account, id) AS refunded FROM (
    SELECT account, a.id, r.id AS refund, r.amount AS kept, CASE state WHEN 'succeeded' THEN a.amount ELSE 0 END AS paid
    FROM its_attempts a, json_to_recordset(` + readable("details") + `->'refunds') r(id text, amount bigint)
    WHERE details::text LIKE '%"refunds"%') s
FULL JOIN (
    SELECT account, attempt_id AS id, d.subject AS refund, sum((d.amount->>'amount')::bigint) AS recorded
    FROM its_events, json_to_record(` + readable("data") + `) d(subject text, amount json)
    WHERE type = 'refund.recorded' GROUP BY 1, 2, 3) e USING (account, id, refund)`,
	[]field{{"amount", "kept", "recorded"}, atMost("all refunds", "refunded", "paid")},
}

var livePerPurchase = comparison{"purchases", `
SELECT account, subject, count(*) AS n
FROM live, LATERAL (VALUES ('purchase ' || transaction_id), ('cart ' || nullif(cart, ''))) p(subject)
WHERE NOT late AND subject IS NOT NULL GROUP BY 1, 2 HAVING count(*) > 1`,
	[]field{atMost("live attempts", "n", "1")},
}

var attemptHistories = comparison{"attempts", `
SELECT *, 'attempt ' || id AS subject FROM (SELECT account, id, seq, state, amount, currency, late, payment_id, mandate_ids FROM its_attempts) a
FULL JOIN (SELECT account, attempt_id, first_seq, state, was, amount, currency, payment_id, mandate_ids FROM moves WHERE last)
    AS e(account, id, first_seq, e_state, was, e_amount, e_currency, e_payment_id, e_mandate_ids) USING (account, id)`,
	[]field{
		{"state", "state", "e_state"},
		{"amount", "amount || ' ' || currency", "e_amount || ' ' || e_currency"},
		{"seq", "seq", "first_seq"},
		{"late", "late", "e_state = 'succeeded' AND was IN ('failed', 'expired', 'cancelled')"},
		{"payment_id", "nullif(payment_id, '')", "e_payment_id"},
		{"mandate_ids", "mandate_ids", "e_mandate_ids"},
	},
}

// Each event's counters are replayed from the moves up to it. A refusal may show terms that were never stored.
var eventCounters = comparison{"events", `
SELECT account, 'event ' || seq || ', mandate ' || id AS subject, state, budget_max, most_uses,
       c.settled, c.reserved, c.uses, c.max AS shown_max, c.max_uses AS shown_max_uses,
       sum(settles * amount) OVER so_far AS paid, sum(holds * amount) OVER so_far AS held, sum(settles + holds) OVER so_far AS n,
       sum((settles + holds - late) * amount) OVER so_far AS allowed, sum(settles + holds - late) OVER so_far AS n_allowed
FROM (
    SELECT account, seq, state, amount, m.id, counters->(m.place::int - 1) AS shown,
           (state = 'succeeded')::int - (was = 'succeeded')::int AS settles,
           (state IN ('review', 'pending', 'submitted', 'unknown'))::int - (was IN ('review', 'pending', 'submitted', 'unknown'))::int AS holds,
           (state = 'succeeded' AND was IN ('failed', 'expired', 'cancelled'))::int AS late
    FROM moves, unnest(mandate_ids) WITH ORDINALITY m(id, place)) steps
LEFT JOIN (SELECT account, id, budget_max, max_uses AS most_uses FROM its_mandates) m USING (account, id),
json_to_record(shown) c(max bigint, settled bigint, reserved bigint, max_uses bigint, uses bigint)
WINDOW so_far AS (PARTITION BY account, id ORDER BY seq)`,
	[]field{
		{"settled", "settled", counted("paid")},
		{"reserved", "reserved", counted("held")},
		{"uses", "uses", "n"},
		{"max", "shown_max", "CASE state WHEN 'refused' THEN shown_max ELSE budget_max END"},
		{"max_uses", "shown_max_uses", "CASE state WHEN 'refused' THEN shown_max_uses ELSE most_uses END"},
		atMost("money allowed", "allowed", "budget_max"),
		atMost("uses allowed", "n_allowed", "most_uses"),
	},
}
