package dev.freshet.rewrite;

import dev.freshet.plan.Expression;
import dev.freshet.plan.Plan;
import java.time.Instant;
import java.util.Optional;

/** What matching needs from the statement whose query it is. */
public interface MatchContext {
    /** The value of an expression that uses no column, such as {@code today() - 7}. It is empty if the expression fails. */
    Optional<Expression.Literal> valueOf(Expression constant);

    Instant now();

    /** A plan with the same columns and rows as this small part of a table, which either engine can read. */
    Plan fetched(Plan rows);
}
