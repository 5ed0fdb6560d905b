package dev.freshet.error;

import java.io.EOFException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;

/** Words file errors, whose Java messages are often just the path. */
public final class FileErrors {
    private FileErrors() {}

    public static String describe(IOException failure) {
        if (failure instanceof NoSuchFileException) {
            return "there is no such file or folder";
        }
        if (failure instanceof AccessDeniedException) {
            return "permission is denied";
        }
        if (failure instanceof FileAlreadyExistsException) {
            return "a file of that name is in the way";
        }
        return failure instanceof EOFException && failure.getMessage() == null
                ? "it is cut short"
                : String.valueOf(failure.getMessage());
    }
}
