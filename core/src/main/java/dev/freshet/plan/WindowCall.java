package dev.freshet.plan;

import dev.freshet.function.primitive.Reduction;
import dev.freshet.sql.tree.Window;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An aggregate or a window function over the rows of a frame. Without a frame, it is standard SQL's default one. */
public record WindowCall(
        AggregateCall call,
        List<Expression> partitionBy,
        List<SortKey> orderBy,
        @Nullable Frame frame) {
    /** An offset counts for PRECEDING and FOLLOWING only. */
    public record Frame(boolean rows, Window.Edge start, long startOffset, Window.Edge end, long endOffset) {
        /** The frame in standard SQL, which both engines take. */
        public String clause() {
            return "%s BETWEEN %s AND %s"
                    .formatted(rows ? "ROWS" : "RANGE", bound(start, startOffset), bound(end, endOffset));
        }

        private static String bound(Window.Edge edge, long offset) {
            return (edge == Window.Edge.PRECEDING || edge == Window.Edge.FOLLOWING ? offset + " " : "")
                    + edge.name().replace('_', ' ');
        }
    }

    public static WindowCall rowNumber(List<Expression> partitionBy, List<SortKey> orderBy) {
        return new WindowCall(AggregateCall.numbering(Reduction.ROW_NUMBER), partitionBy, orderBy, null);
    }

    public List<Expression> expressions() {
        return Stream.of(
                        call.expressions(),
                        partitionBy,
                        orderBy.stream().map(SortKey::expression).toList())
                .flatMap(List::stream)
                .toList();
    }

    public WindowCall map(UnaryOperator<Expression> change) {
        return new WindowCall(call.map(change), partitionBy, orderBy, frame).mapKeys(change);
    }

    /** This call with other values to partition and to order by. */
    public WindowCall mapKeys(UnaryOperator<Expression> change) {
        return new WindowCall(
                call,
                partitionBy.stream().map(change).toList(),
                orderBy.stream().map(key -> key.map(change)).toList(),
                frame);
    }
}
