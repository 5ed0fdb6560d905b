package dev.freshet.function.primitive;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The aggregate and window functions that an engine computes. Each declares how a managed view maintains it. */
public enum Reduction {
    /** Counts the rows, or its input's values that are not NULL. */
    COUNT(Maintenance.SUBTRACT),
    /** Adds integers or Decimals. */
    EXACT_SUM(Maintenance.SUBTRACT, "sum"),
    FLOAT_SUM(Maintenance.ADD, "sum"),
    /** Adds stored counts. */
    COUNT_SUM(Maintenance.MERGE, "sum"),
    MIN(Maintenance.EXTREME),
    MAX(Maintenance.EXTREME),
    /** Gives the first input in the row where the second is least. */
    ARG_MIN(Maintenance.PICK),
    ARG_MAX(Maintenance.PICK),
    /** Gives the pair whose second field is least. */
    MIN_PAIR(Maintenance.MERGE, "arg_min"),
    MAX_PAIR(Maintenance.MERGE, "arg_max"),
    /** Picks among stored states, as ARG_MIN does, by a key that is computed from each. */
    MIN_BY_KEY(Maintenance.RECOMPUTE, "arg_min"),
    MAX_BY_KEY(Maintenance.RECOMPUTE, "arg_max"),
    /** Gathers the values in the order of their rows. */
    LIST(Maintenance.MERGE),
    /** Gathers the values for a result that does not depend on their order. */
    BAG(Maintenance.MERGE, "array_agg"),
    /** Gathers tuples, or lists of them, for a result that needs only the sums of the other fields for each first field. */
    TALLY(Maintenance.MERGE, "array_agg"),
    /** Gathers the distinct values. */
    SET(Maintenance.MERGE, "list"),
    FIRST(Maintenance.MERGE),
    LAST(Maintenance.MERGE),
    BIT_AND(Maintenance.MERGE),
    BIT_OR(Maintenance.MERGE),
    BIT_XOR(Maintenance.MERGE),
    /** These two take a value and a list of levels, and give a list of quantiles: between two values, or the first at each level or above. */
    QUANTILE_CONT,
    QUANTILE_DISC,
    ANY_VALUE,
    VAR_POP,
    VAR_SAMP,
    STDDEV_POP,
    STDDEV_SAMP,
    GROUPING,
    ROW_NUMBER,
    RANK,
    DENSE_RANK,
    PERCENT_RANK,
    CUME_DIST,
    NTILE,
    NTH_VALUE,
    LAG,
    LEAD,
    /** Gives the first value in a window's frame that is not NULL. */
    FIRST_VALUE,
    LAST_VALUE;

    private final Maintenance maintenance;
    private final @Nullable String sqlName;

    Reduction() {
        this(Maintenance.RECOMPUTE);
    }

    Reduction(Maintenance maintenance) {
        this(maintenance, null);
    }

    Reduction(Maintenance maintenance, @Nullable String sqlName) {
        this.maintenance = maintenance;
        this.sqlName = sqlName;
    }

    public Maintenance maintenance() {
        return maintenance;
    }

    /** DuckDB's name for the function. */
    public String sqlName() {
        return sqlName == null ? name().toLowerCase(Locale.ROOT) : sqlName;
    }

    /** Whether this is a count, a sum, a minimum or a maximum of rows. These skip NULL and ignore the rows' order. */
    public boolean isBasic() {
        return this == COUNT || this == EXACT_SUM || this == FLOAT_SUM || this == MIN || this == MAX;
    }

    /** Whether the result is a list of the input's values. */
    public boolean gathers() {
        return this == LIST || this == BAG || this == TALLY || this == SET;
    }

    /** Whether the result can show the order in which the rows came. */
    public boolean dependsOnOrder() {
        return this == FIRST || this == LAST || this == ANY_VALUE || this == LIST;
    }
}
