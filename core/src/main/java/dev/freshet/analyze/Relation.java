package dev.freshet.analyze;

import dev.freshet.plan.Plan;

/** What a FROM clause gives: rows, and names for their columns. */
record Relation(Plan plan, Scope scope) {}
