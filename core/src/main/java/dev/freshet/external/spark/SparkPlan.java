package dev.freshet.external.spark;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.error.QueryException;
import dev.freshet.plan.Plan;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.Map;

/** A plan whose scans read slices of Iceberg tables, under their columns' own names. */
public record SparkPlan(Plan plan, Map<String, IcebergSlice> slices) {
    /** A scan has these for a row's file, which as an Int64 is the first 60 bits of the path's MD5, and its place there. */
    public static final String FILE = "_file";

    public static final String PLACE = "_pos";

    /** The type in which a cluster, and so Iceberg, holds the values of one of ours. */
    public static Type held(Type type) {
        Type base = type.base();
        if (base instanceof Type.Int integer) {
            return integer.fitsLong() ? Types.INT64 : new Type.Decimal(Type.Decimal.MAX_PRECISION, 0);
        }
        if (base instanceof Type.Decimal decimal) {
            return new Type.Decimal(Type.Decimal.MAX_PRECISION, decimal.scale());
        }
        if (base instanceof Type.Moment moment && moment.precision() <= 6) {
            return new Type.DateTime64(6, null);
        }
        if (base == Types.BOOL
                || base == Types.NOTHING
                || base instanceof Type.Enumeration
                || base instanceof Type.Interval) {
            return Types.INT64;
        }
        if (Types.isDate(base)) {
            return Types.DATE32;
        }
        if (Types.isFloat(base) || base == Types.STRING) {
            return base;
        }
        throw new QueryException(NOT_IMPLEMENTED, "Spark has no exact counterpart of the type " + base);
    }
}
