package dev.freshet.function.text;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.error.QueryException;
import dev.freshet.function.Functions;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Types;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/** The part of a URL's host that was registered: the name before its public suffix, such as com or co.uk. */
public final class SubdomainFunctions {
    /** The Java runtime's copy of the Public Suffix List. It is a zip of lines, each a byte for its kind and then a rule. */
    private static final Path LIST =
            Path.of(System.getProperty("java.home"), "lib", "security", "public_suffix_list.dat");

    private static volatile @Nullable Set<String> suffixes;

    private SubdomainFunctions() {}

    public static void declare(Functions.Registry table) {
        JavaFunction cut = table.register(JavaFunction.ofText("registered_domain", SubdomainFunctions::registered));
        Map.of("", "domainWithoutWWW", "WithWWW", "domain")
                .forEach((suffix, host) -> table.scalar("cutToFirstSignificantSubdomain" + suffix, 1)
                        .is(call -> cut.on(Types.STRING, call.call(host, call.string(0)))));
        table.scalar("firstSignificantSubdomain", 1)
                .is(call -> call.call(
                        "substringIndex",
                        call.call("cutToFirstSignificantSubdomain", call.get(0)),
                        Term.constant(Types.STRING, "."),
                        Term.constant(Types.INT64, 1L)));
    }

    /** Like ClickHouse, this knows only the suffixes of one label and of two. */
    private static String registered(String host) {
        int second = host.lastIndexOf('.', host.lastIndexOf('.') - 1);
        String lastTwo = host.substring(second + 1);
        return second >= 0 && suffixes().contains(lastTwo)
                ? host.substring(host.lastIndexOf('.', second - 1) + 1)
                : lastTwo;
    }

    private static Set<String> suffixes() {
        Set<String> known = suffixes;
        if (known == null) {
            known = new HashSet<>();
            try (ZipFile zip = new ZipFile(LIST.toFile())) {
                for (ZipEntry entry : Collections.list(zip.entries())) {
                    new String(zip.getInputStream(entry).readAllBytes(), UTF_8)
                            .lines()
                            .filter(line -> !line.isEmpty())
                            .map(line -> line.substring(1))
                            .forEach(known::add);
                }
            } catch (IOException failure) {
                throw new QueryException(
                        NOT_IMPLEMENTED,
                        "This Java runtime has no list of public suffixes, which the functions of subdomains need",
                        failure);
            }
            suffixes = known;
        }
        return known;
    }
}
