package dev.freshet.error;

import java.io.IOException;

/** Words file errors, whose Java messages are often just the path. */
public final class FileErrors {
    private FileErrors() {}

    public static String describe(IOException failure) {
        if (failure instanceof java.nio.file.NoSuchFileException) {
            return "there is no such file or folder";
        }
        if (failure instanceof java.nio.file.AccessDeniedException) {
            return "permission is denied";
        }
        if (failure instanceof java.nio.file.FileAlreadyExistsException) {
            return "a file of that name is in the way";
        }
        return String.valueOf(failure.getMessage());
    }
}
