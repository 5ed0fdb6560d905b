package dev.freshet.engine.duckdb.block;

import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.LongForm;
import dev.freshet.engine.memory.vector.LongVector;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.EngineStrings;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Hands rows of the memory engine to DuckDB. They travel as longs, doubles and strings, and DuckDB gives them their types back. */
public final class BatchScan {
    private BatchScan() {}

    /** A plan of the rows, under the given columns. Whoever named the working file must {@linkplain BlockSpool#delete delete} it. */
    public static Plan of(Batch rows, List<Column> columns, Path file) {
        if (columns.isEmpty()) {
            return new Plan.Values(columns, Collections.nCopies(rows.size(), List.of()));
        }
        List<Type> types =
                columns.stream().map(column -> LongForm.of(column.type())).toList();
        List<Type> carriers = types.stream()
                .map(type -> LongForm.isCoded(type)
                        ? Types.STRING
                        : type instanceof Type.Floating ? Types.FLOAT64 : Types.INT64)
                .toList();
        List<LongVector> vectors = rows.columns();
        try (BlockSpool spool = new BlockSpool(file, carriers)) {
            SpoolWriter writer = spool.writer();
            for (int row = 0; row < rows.size(); row++) {
                for (int column = 0; column < carriers.size(); column++) {
                    set(writer, column, carriers.get(column), vectors.get(column), row);
                }
                writer.endRow();
            }
            Map<Column, Expression> outputs = new LinkedHashMap<>();
            for (int i = 0; i < columns.size(); i++) {
                outputs.put(
                        columns.get(i),
                        Expressions.primitive(
                                "typed",
                                Term.of(columns.get(i).type(), typed(types.get(i))),
                                spool.columns().get(i)));
            }
            return Plans.project(spool.finish(), outputs);
        }
    }

    private static void set(SpoolWriter writer, int column, Type carrier, LongVector vector, int row) {
        if (vector.isNull(row)) {
            return;
        }
        if (carrier == Types.STRING) {
            writer.setBytes(column, ByteStrings.bytes(EngineStrings.decode(vector.string(row))));
        } else if (carrier instanceof Type.Floating) {
            writer.setDouble(column, LongForm.real(vector.get(row)));
        } else {
            writer.setLong(column, vector.get(row));
        }
    }

    static Primitive typed(Type type) {
        if (type instanceof Type.Moment) {
            return Primitive.of(type.equals(LongForm.NANOSECONDS) ? "make_timestamp_ns($1)" : "make_timestamp($1)");
        } else if (type == Types.DATE32) {
            return Primitive.of("DATE '1970-01-01' + $1::INTEGER");
        } else if (type instanceof Type.Decimal decimal) {
            Type whole = new Type.Decimal(decimal.precision(), 0);
            Term unit = Term.constant(decimal, BigDecimal.valueOf(1, decimal.scale()));
            // DuckDB multiplies within 64 bits only below the greatest scale.
            return Primitive.of(
                    "($1::%s * %s)::%s",
                    decimal.scale() < LongForm.MAX_DIGITS ? whole : new Type.Decimal(Type.Decimal.MAX_PRECISION, 0),
                    unit,
                    type);
        } else if (type.equals(Types.UINT64)) {
            return Primitive.of(
                    "($1 & %1)::UBIGINT + CASE WHEN $1 < 0 THEN %1::UBIGINT + 1 ELSE 0 END", Long.MAX_VALUE);
        }
        return Primitive.of("$1::%s", type);
    }
}
