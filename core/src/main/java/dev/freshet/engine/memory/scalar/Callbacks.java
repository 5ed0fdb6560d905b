package dev.freshet.engine.memory.scalar;

import static java.util.Objects.requireNonNull;

import dev.freshet.block.PackedStrings;
import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.engine.memory.vector.LongForm;
import dev.freshet.engine.memory.vector.LongVector;
import dev.freshet.engine.memory.vector.StringCodes;
import dev.freshet.error.QueryException;
import dev.freshet.function.Functions;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Kernel;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.EngineStrings;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.io.ByteArrayOutputStream;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Calls the very {@link JavaFunction}s that DuckDB would call back. */
final class Callbacks {
    private static final Map<Class<?>, Type> TYPES = Map.of(
            Long.class,
            Types.INT64,
            JavaFunction.Unsigned.class,
            Types.UINT64,
            LocalDate.class,
            Types.DATE32,
            LocalDateTime.class,
            LongForm.MICROSECONDS,
            String.class,
            Types.STRING);

    private Callbacks() {}

    /** A function that may make bytes out of text is left to DuckDB, which keeps track of those. */
    static void declare(Map<String, Function<List<Scalar>, Scalar>> calls) {
        for (JavaFunction function : Functions.callbacks()) {
            if (TYPES.containsKey(function.result())
                    && TYPES.keySet().containsAll(function.parameters())
                    && (function.result() != String.class || function.keepsText())) {
                calls.put(function.name(), operands -> call(function, operands));
            }
        }
    }

    private static Scalar call(JavaFunction function, List<Scalar> operands) {
        List<Scalar> arguments = IntStream.range(0, operands.size())
                .mapToObj(i -> argument(
                        operands.get(i),
                        requireNonNull(TYPES.get(function.parameters().get(i)))))
                .toList();
        return new Scalar(requireNonNull(TYPES.get(function.result())), rows -> {
            Call call =
                    new Call(Scalar.project(arguments, rows).columns(), rows.size(), function.result() == String.class);
            try {
                if (call.size() > 0) {
                    function.kernel().run(call);
                }
            } catch (QueryException | DateTimeException failure) {
                throw Declined.outOfRange();
            }
            return LongVector.of(call.results, rows.size(), call.nulls).in(call.codes);
        });
    }

    /** DuckDB widens an integer by itself, and a date to a time. */
    private static Scalar argument(Scalar value, Type type) {
        return (type instanceof Type.Int && value.type() instanceof Type.Int) || type.equals(LongForm.MICROSECONDS)
                ? Coercions.cast(value, type)
                : Calls.only(List.of(value), type);
    }

    private static final class Call implements Kernel.Chunk {
        private final List<LongVector> arguments;
        private final int[] rows;
        private final long[] results;
        private final @Nullable StringCodes codes;
        private boolean @Nullable [] nulls;

        Call(List<LongVector> arguments, int size, boolean givesStrings) {
            this.arguments = arguments;
            results = new long[size];
            codes = givesStrings ? new StringCodes() : null;
            if (codes != null) {
                // A row that is left out keeps the first code.
                codes.add("");
            }
            for (LongVector argument : arguments) {
                for (int row = 0; argument.nulls() != null && row < size; row++) {
                    if (argument.isNull(row)) {
                        setNull(row);
                    }
                }
            }
            rows = IntStream.range(0, size)
                    .filter(row -> nulls == null || !nulls[row])
                    .toArray();
        }

        private void setNull(int row) {
            nulls = nulls == null ? new boolean[results.length] : nulls;
            nulls[row] = true;
        }

        @Override
        public int size() {
            return rows.length;
        }

        @Override
        public long[] longs(int argument) {
            long[] all = arguments.get(argument).values();
            long[] values = new long[rows.length];
            Arrays.setAll(values, i -> all[rows[i]]);
            return values;
        }

        @Override
        public double[] doubles(int argument) {
            throw Coercions.unsupported("a call on floats");
        }

        @Override
        public PackedStrings strings(int argument) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            int[] offsets = new int[rows.length + 1];
            for (int i = 0; i < rows.length; i++) {
                bytes.writeBytes(ByteStrings.bytes(
                        EngineStrings.decode(arguments.get(argument).string(rows[i]))));
                offsets[i + 1] = bytes.size();
                if (bytes.size() > StringCodes.MAX_BATCH_BYTES) {
                    throw Declined.longStrings();
                }
            }
            return new PackedStrings(bytes.toByteArray(), offsets);
        }

        @Override
        public long constantLong(int argument) {
            return arguments.get(argument).get(rows[0]);
        }

        @Override
        public String constantString(int argument) {
            return EngineStrings.decode(arguments.get(argument).string(rows[0]));
        }

        @Override
        public void give(long[] values) {
            for (int i = 0; i < rows.length; i++) {
                results[rows[i]] = values[i];
            }
        }

        @Override
        public void give(double[] values) {
            throw Coercions.unsupported("a call on floats");
        }

        @Override
        public void give(int row, byte[] bytes, int start, int end) {
            String before = EngineStrings.decode(requireNonNull(codes).get(results[rows[row]]));
            results[rows[row]] = codes.addWithin(
                    EngineStrings.encode(before + ByteStrings.of(bytes, start, end - start)),
                    StringCodes.MAX_BATCH_BYTES);
        }

        @Override
        public void giveNull(int row) {
            setNull(rows[row]);
        }
    }
}
