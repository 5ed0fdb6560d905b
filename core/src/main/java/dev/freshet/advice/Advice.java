package dev.freshet.advice;

import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.TableDefinition;
import java.util.List;

/**
 * A view that is worth making. The times are for the period that the log covers.
 *
 * @param tables are those that it reads, the largest first
 * @param queries has one text for each shape that it would serve
 * @param runs counts the logged runs of those shapes, which took {@code queryMillis}
 */
public record Advice(
        QualifiedName name,
        String query,
        List<TableDefinition> tables,
        List<String> queries,
        long runs,
        double queryMillis,
        double savingMillis,
        double upkeepMillis,
        long rows,
        long tableRows) {
    /** Running it twice does no harm. */
    public String statement() {
        return "CREATE MATERIALIZED VIEW IF NOT EXISTS " + name + " AS " + query;
    }

    public double benefitMillis() {
        return savingMillis - upkeepMillis;
    }
}
