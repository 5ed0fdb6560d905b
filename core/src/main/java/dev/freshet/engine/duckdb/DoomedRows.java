package dev.freshet.engine.duckdb;

import dev.freshet.plan.Expression;
import dev.freshet.plan.Plan;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a table that a statement removes: those that meet the condition.
 *
 * @param using is a small relation, if there is one, with one of whose rows they must meet it
 */
public record DoomedRows(Plan.Scan table, @Nullable Plan using, Expression condition) {}
