package dev.freshet.function.aggregate;

import dev.freshet.function.Accumulator;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.Composites;
import dev.freshet.function.cast.SignedZeros;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;

/** An accumulator with each distinct value and the sum of its weights, in the values' order. It merges without loss. */
final class Tallies {
    static final Term ONE = Term.constant(Types.INT64, 1L);

    private Tallies() {}

    static Accumulator of(Term value, Term weight) {
        Term entry = Term.tuple(List.of(SignedZeros.unsigned(value), Casts.to(weight, Types.INT128)));
        return Accumulator.collecting(
                Reduction.TALLY, entry, CollectionAggregates.grouped((Type.Tuple) entry.type(), "sum"));
    }

    /** Counts in how many rows' arrays each element occurs. No array may have an element twice. */
    static Accumulator ofElements(Term array) {
        Term entries = Composites.map(array, Composites.element(array), "x", x -> Term.tuple(List.of(x, ONE)));
        return Accumulator.concatenating(
                Reduction.TALLY,
                entries,
                CollectionAggregates.grouped((Type.Tuple) Composites.element(entries), "sum"));
    }

    static Term values(Term tally) {
        return Composites.map(tally, Composites.element(tally), "e", entry -> entry.field(0));
    }

    static Term weights(Term tally) {
        return Composites.map(tally, Composites.element(tally), "e", entry -> entry.field(1));
    }

    /** The entries whose weight passes a test, which knows it as {@code e.f2}. */
    static Term where(Term tally, Primitive test) {
        return Term.of(tally.type(), "list_filter(%s, lambda e: %s)", tally, test);
    }

    static Term heaviestFirst(Term tally) {
        return Term.of(
                tally.type(), "list_select(%1, list_grade_up(list_transform(%1, lambda e, i: row(-e.f2, i))))", tally);
    }
}
