package dev.freshet.format.write;

import static java.util.stream.Collectors.joining;

import dev.freshet.type.Field;
import dev.freshet.type.Type;
import dev.freshet.type.ValuePrinter.Printer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Lays out whole rows, and the description of their columns, for the JSON formats. */
record JsonLayout(JsonPrinters json, TextOutput output, List<Field> columns) {
    RowPrinter array() {
        return row("[", ", ", column -> "", json::printer, "]");
    }

    RowPrinter object() {
        return row("{", ",", column -> json.key(column.name()), json::printer, "}");
    }

    /**
     * An object with a line for each column.
     *
     * @param margin stands before the closing brace
     * @param step is one level of indentation
     * @param deep says that composite values take lines of their own too
     */
    RowPrinter lines(String margin, String step, boolean deep) {
        return row(
                "{\n",
                ",\n",
                column -> margin + step + json.key(column.name()) + " ",
                type -> deep ? json.indented(type, margin + step, step) : json.printer(type),
                "\n" + margin + "}");
    }

    /** A document's start, up to the value of "data". */
    String opening() {
        return columns.stream()
                .map(column -> "\t\t{\n\t\t\t\"name\": %s,\n\t\t\t\"type\": %s\n\t\t}"
                        .formatted(
                                json.string(column.name()),
                                json.string(column.type().toString())))
                .collect(joining(",\n", "{\n\t\"meta\":\n\t[\n", "\n\t],\n\n\t\"data\":\n"));
    }

    private RowPrinter row(
            String open,
            String separator,
            Function<Field, String> label,
            Function<Type, Printer> printer,
            String close) {
        List<RowPrinter.Cell> cells = new ArrayList<>();
        for (Field column : columns) {
            cells.add(new RowPrinter.Cell(
                    (cells.isEmpty() ? open : separator) + label.apply(column),
                    column.type(),
                    output.printer(column.type(), printer)));
        }
        return new RowPrinter(cells, json.nullText(), close);
    }
}
