package dev.freshet.connector.loader;

import static dev.freshet.error.ErrorCode.CANNOT_OPEN_FILE;
import static dev.freshet.error.ErrorCode.SUPPORT_IS_DISABLED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.freshet.error.FileErrors;
import dev.freshet.error.QueryException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;

/**
 * Finds what connectors provide: on the class path, or else in a folder of each connector's own. Each folder gets a class loader,
 * so that its libraries cannot clash with another's, and no library is opened before it is first used.
 */
public final class Connectors {
    /** The system property that names those folders, with {@code {}} for a connector's name. */
    private static final String FOLDER = "freshet.connectors";

    private static final ClassLoader CORE = Connectors.class.getClassLoader();

    /** The first jar is the connector's own. */
    private record Folder(List<Path> jars, ClassLoader loader) {}

    private static final List<Folder> FOLDERS = new ArrayList<>();

    static {
        String[] around = System.getProperty(FOLDER, "").split("\\{}", 2);
        for (Path connector : around.length == 2 ? list(Path.of(around[0])) : List.<Path>of()) {
            List<Path> jars = new ArrayList<>(list(Path.of(connector + around[1])));
            jars.removeIf(file -> !file.toString().endsWith(".jar"));
            jars.sort(Comparator.comparing(jar -> !jar.getFileName().toString().startsWith("freshet-")));
            if (!jars.isEmpty()) {
                URL[] urls = jars.stream().map(Connectors::url).toArray(URL[]::new);
                FOLDERS.add(new Folder(
                        jars, new URLClassLoader(connector.getFileName().toString(), urls, CORE)));
            }
        }
    }

    private Connectors() {}

    /** One instance of each class that a file in {@code META-INF/services} names for the type. */
    public static <T> List<T> all(Class<T> type) {
        Map<String, T> found = new TreeMap<>();
        ServiceLoader.load(type, CORE).forEach(each -> found.put(each.getClass().getName(), each));
        for (Folder folder : FOLDERS) {
            // A ServiceLoader would open every library in the folder to look for more.
            try (JarFile own = new JarFile(folder.jars.get(0).toFile())) {
                for (String name : providers(own, type)) {
                    found.putIfAbsent(
                            name,
                            folder.loader
                                    .loadClass(name)
                                    .asSubclass(type)
                                    .getConstructor()
                                    .newInstance());
                }
            } catch (IOException | ReflectiveOperationException failure) {
                throw new QueryException(
                        CANNOT_OPEN_FILE, "Cannot load the connector " + folder.jars.get(0) + ": " + failure, failure);
            }
        }
        return List.copyOf(found.values());
    }

    /** Reads the jar's file for the type as a ServiceLoader would, without its comments and blank lines. */
    private static List<String> providers(JarFile jar, Class<?> type) throws IOException {
        ZipEntry file = jar.getEntry("META-INF/services/" + type.getName());
        String text = file == null ? "" : new String(jar.getInputStream(file).readAllBytes(), UTF_8);
        return text.lines()
                .map(line -> line.split("#", 2)[0].strip())
                .filter(name -> !name.isEmpty())
                .toList();
    }

    /** The subject says what needs the connector, as in "the engine Kafka". */
    public static QueryException notInstalled(String subject) {
        return new QueryException(
                SUPPORT_IS_DISABLED,
                "The connector for %s is not installed. Add its module, such as dev.freshet:freshet-iceberg, freshet-kafka, freshet-mirrors or freshet-spark, to the class path"
                        .formatted(subject));
    }

    /**
     * Libraries find their own parts through the thread's class loader. So this sets it for each call to the target, and to
     * whatever that returns as an interface of the same package.
     */
    public static <T> T within(Class<T> type, T target) {
        ClassLoader loader = target.getClass().getClassLoader();
        return CORE.equals(loader) ? target : type.cast(within(loader, type, target));
    }

    private static Object within(ClassLoader loader, Class<?> type, Object target) {
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
            Thread thread = Thread.currentThread();
            ClassLoader before = thread.getContextClassLoader();
            thread.setContextClassLoader(loader);
            try {
                Object result = method.invoke(target, arguments);
                Class<?> declared = method.getReturnType();
                return result != null
                                && declared.isInterface()
                                && declared.getPackage().equals(type.getPackage())
                        ? within(loader, declared, result)
                        : result;
            } catch (InvocationTargetException failure) {
                throw requireNonNull(failure.getCause());
            } finally {
                thread.setContextClassLoader(before);
            }
        });
    }

    private static List<Path> list(Path folder) {
        try (Stream<Path> files = Files.isDirectory(folder) ? Files.list(folder) : Stream.empty()) {
            return files.sorted().toList();
        } catch (IOException failure) {
            throw new QueryException(
                    CANNOT_OPEN_FILE, "Cannot load the connectors: " + FileErrors.describe(failure), failure);
        }
    }

    private static URL url(Path jar) {
        try {
            return jar.toUri().toURL();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
