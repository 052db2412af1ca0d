/**
 * Velocity templates. {@link Templates} renders the built-in SQL, and {@link HtmlTemplate} a built-in page.
 *
 * <p>{@link UserTemplate} renders the SQL that users type, in four steps:
 *
 * <ol>
 *   <li>{@code SourceEscaper} hides from Velocity each dollar and hash sign that belongs to the SQL.
 *   <li>{@code Sandbox} runs Velocity, which prints a placeholder instead of each parameter.
 *   <li>{@code Stages} cuts the result into statements. No parameter can affect this, as none is in the text yet.
 *   <li>{@code Binder} replaces each placeholder with its value, escaped for the place where it stands.
 * </ol>
 */
@NullMarked
package io.incremental.nifi.template;

import org.jspecify.annotations.NullMarked;
