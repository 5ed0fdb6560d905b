package dev.freshet.format.read.text;

import dev.freshet.error.QueryException;
import dev.freshet.format.file.Source;
import dev.freshet.format.read.FileNotation;
import dev.freshet.format.read.TextFormat;
import dev.freshet.type.Field;
import dev.freshet.type.Notation;
import dev.freshet.type.Types;
import dev.freshet.type.WrittenDates;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Infers the types of columns whose numbers or dates are in a local notation. It reads the files twice more, to settle each
 * one's notation and then to look at the rewritten values, so it is used only if plain inference met such a value.
 */
final class InferredNotation {
    /** Shows each cell of a file, with its column's name. */
    interface Scan {
        /** Returns the file's delimiter. */
        char run(Source source, TextStructure.Cells cells);
    }

    private InferredNotation() {}

    /** Replaces the guesses of the columns that every file settles. The others stay as they are. */
    static void refine(TextFormat format, List<Source> sources, Map<String, TypeGuess> guesses, Scan scan) {
        List<Field> columns = new ArrayList<>();
        guesses.forEach((name, guess) -> guess.localType().ifPresent(type -> columns.add(new Field(name, type))));
        while (true) {
            Map<String, TypeGuess> refined = attempt(format, sources, columns, scan);
            // A column that ends up as text is no witness for the others, which are then settled again without it.
            if (!columns.removeIf(column -> !refined.containsKey(column.name())
                    || Types.isString(refined.get(column.name()).type()))) {
                guesses.putAll(refined);
                return;
            }
        }
    }

    /** Guesses the columns' types from their rewritten values. A column that some file does not settle is left out. */
    private static Map<String, TypeGuess> attempt(
            TextFormat format, List<Source> sources, List<Field> columns, Scan scan) {
        Map<String, Integer> places = new HashMap<>();
        Map<String, TypeGuess> refined = new HashMap<>();
        for (Field column : columns) {
            places.put(column.name(), places.size());
            refined.put(column.name(), new TypeGuess(format.syntax().isJson()));
        }
        for (Source source : columns.isEmpty() ? List.<Source>of() : sources) {
            FileNotation file = new FileNotation(format, source, columns);
            file.setDelimiter(scan.run(source, (name, row, cell) -> {
                Integer place = places.get(name);
                if (place != null && row.hasValue(cell)) {
                    file.observer(
                                    place,
                                    Notation.firstOf(columns.get(place).type()).orElseThrow())
                            .observe(row, cell);
                }
            }));
            Map<String, Notation> notations = new HashMap<>();
            places.forEach((name, place) -> {
                try {
                    file.settle(place, columns.get(place).type()).ifPresent(notation -> notations.put(name, notation));
                } catch (QueryException unsettled) {
                    refined.remove(name);
                }
            });
            scan.run(source, (name, row, cell) -> {
                TypeGuess guess = refined.get(name);
                Notation notation = notations.get(name);
                if (guess != null && row.hasValue(cell)) {
                    String text = row.text(cell);
                    guess.addScalar(
                            notation == null ? WrittenDates.unambiguous(text).orElse(text) : notation.rewrite(text),
                            false);
                }
            });
        }
        return refined;
    }
}
