package dev.freshet.engine.memory.scalar;

import dev.freshet.engine.memory.vector.LongVector;
import java.util.List;

/** CASE and coalesce. Each branch is evaluated only on the rows that take it, so a test can guard it. */
final class Branches {
    private Branches() {}

    /** There is one more result than there are tests, which is for the rows that pass none. */
    static Scalar choice(List<Scalar> tests, List<Scalar> results) {
        List<Scalar> unified = Coercions.unify(results);
        Scalar rest = unified.get(tests.size());
        for (int i = tests.size() - 1; i >= 0; i--) {
            rest = either(Comparisons.truth(tests.get(i)), unified.get(i), rest);
        }
        return rest;
    }

    private static Scalar either(Scalar test, Scalar ifTrue, Scalar otherwise) {
        return new Scalar(ifTrue.type(), rows -> {
            LongVector truths = test.on(rows);
            int[] failing = truths.rowsWhere(false);
            if (failing.length == 0 || failing.length == rows.size()) {
                return (failing.length == 0 ? ifTrue : otherwise).on(rows);
            }
            int[] passing = truths.rowsWhere(true);
            return merge(passing, ifTrue.on(rows.take(passing)), failing, otherwise.on(rows.take(failing)));
        });
    }

    static Scalar coalesce(List<Scalar> operands) {
        List<Scalar> unified = Coercions.unify(operands);
        Scalar rest = unified.get(unified.size() - 1);
        for (int i = unified.size() - 2; i >= 0; i--) {
            rest = orElse(unified.get(i), rest);
        }
        return rest;
    }

    private static Scalar orElse(Scalar first, Scalar otherwise) {
        return new Scalar(first.type(), rows -> {
            LongVector values = first.on(rows);
            if (values.nulls() == null) {
                return values;
            }
            LongVector areNull = values.areNull();
            int[] present = areNull.rowsWhere(false);
            int[] absent = areNull.rowsWhere(true);
            return absent.length == 0
                    ? values.take(present)
                    : merge(present, values.take(present), absent, otherwise.on(rows.take(absent)));
        });
    }

    /** Puts the values of two sets of rows back in the rows' order. */
    private static LongVector merge(int[] someRows, LongVector some, int[] otherRows, LongVector others) {
        int[] places = new int[someRows.length + otherRows.length];
        for (int i = 0; i < someRows.length; i++) {
            places[someRows[i]] = i;
        }
        for (int i = 0; i < otherRows.length; i++) {
            places[otherRows[i]] = someRows.length + i;
        }
        return LongVector.concat(List.of(some, others)).take(places);
    }
}
