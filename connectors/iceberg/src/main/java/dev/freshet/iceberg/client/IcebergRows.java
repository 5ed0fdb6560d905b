package dev.freshet.iceberg.client;

import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.external.spark.IcebergSlice;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Plan;
import java.util.List;
import java.util.function.Function;

/** Some rows of an Iceberg table. A row's {@code _block_number} stands for its file, and {@code _block_offset} for its place there. */
public interface IcebergRows {
    /** A plan with the scan's columns, good until the transaction ends. It skips files in which no row meets all the conditions. */
    Plan plan(Plan.Scan scan, List<Expression> conditions, Transaction transaction);

    /** The same rows as a part of a plan for another engine. The function gives a slice the name by which to scan it. */
    Plan remote(Plan.Scan scan, Function<IcebergSlice, String> names);
}
