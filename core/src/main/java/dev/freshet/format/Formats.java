package dev.freshet.format;

import dev.freshet.format.read.InputFormat;
import dev.freshet.format.write.OutputFormats;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The names of all formats. */
public final class Formats {
    public record Description(String name, boolean isInput, boolean isOutput) {}

    private Formats() {}

    /** In the order of their names. */
    public static List<Description> all() {
        Set<String> inputs = InputFormat.names();
        Set<String> outputs = OutputFormats.names();
        return Stream.concat(inputs.stream(), outputs.stream())
                .distinct()
                .sorted()
                .map(name -> new Description(name, inputs.contains(name), outputs.contains(name)))
                .toList();
    }
}
