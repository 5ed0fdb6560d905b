/** What the HTTP and the native port share: options, TLS, sessions and the order in which requests start. */
@NullMarked
package dev.freshet.server.serving;

import org.jspecify.annotations.NullMarked;
