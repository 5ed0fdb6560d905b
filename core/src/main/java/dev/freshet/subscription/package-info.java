/** Keeps the results of subscribed queries, and works out their changes. */
@NullMarked
package dev.freshet.subscription;

import org.jspecify.annotations.NullMarked;
