package dev.freshet.external;

import static dev.freshet.error.ErrorCode.CANNOT_OPEN_FILE;
import static dev.freshet.error.ErrorCode.SUPPORT_IS_DISABLED;
import static java.util.Objects.requireNonNull;

import dev.freshet.error.FileErrors;
import dev.freshet.error.QueryException;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Loads a connector when it is first used: from the class path, or else from a folder of its own, so that its libraries
 * cost nothing at start-up and cannot clash with another's.
 */
public final class Connectors {
    /** The system property that names that folder, with {@code {}} for the connector's name. */
    private static final String FOLDER = "freshet.connectors";

    private static final Map<Class<?>, Object> LOADED = new ConcurrentHashMap<>();

    private Connectors() {}

    public static <T> T get(String name, Class<T> type) {
        return type.cast(LOADED.computeIfAbsent(type, key -> load(name, type)));
    }

    private static <T> Object load(String name, Class<T> type) {
        ClassLoader own = Connectors.class.getClassLoader();
        Optional<T> found = ServiceLoader.load(type, own).findFirst();
        if (found.isPresent()) {
            return found.get();
        }
        ClassLoader loader = new URLClassLoader(name, jars(name), own);
        return within(
                loader,
                type,
                ServiceLoader.load(type, loader)
                        .findFirst()
                        .orElseThrow(() -> new QueryException(
                                SUPPORT_IS_DISABLED,
                                "The %s connector is not installed. Add dev.freshet:freshet-%s to the class path"
                                        .formatted(name, name))));
    }

    private static URL[] jars(String name) {
        String pattern = System.getProperty(FOLDER);
        List<URL> jars = new ArrayList<>();
        if (pattern != null && Files.isDirectory(Path.of(pattern.replace("{}", name)))) {
            try (DirectoryStream<Path> files =
                    Files.newDirectoryStream(Path.of(pattern.replace("{}", name)), "*.jar")) {
                for (Path file : files) {
                    jars.add(file.toUri().toURL());
                }
            } catch (IOException failure) {
                throw new QueryException(
                        CANNOT_OPEN_FILE,
                        "Cannot load the " + name + " connector: " + FileErrors.describe(failure),
                        failure);
            }
        }
        return jars.toArray(URL[]::new);
    }

    /** The libraries find their own parts through the thread's class loader, so each call into a connector sets it. */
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
}
