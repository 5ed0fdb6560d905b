/** What people and monitors see of the server: the console's page, and the metrics. */
@NullMarked
package dev.freshet.server.console;

import org.jspecify.annotations.NullMarked;
