package dev.freshet.incremental;

import dev.freshet.plan.Plan;

/** Rows that a stage holds: {@code stored} reads them, and has some of the input's columns. */
public record StoredRows(Plan input, Plan stored) {}
