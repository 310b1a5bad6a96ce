// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "complete.h"
#include "completions.h"
#include "lib/text.h"

static const struct flag *find_letter(const struct command *command, char letter)
{
	for (const struct flag *flag = flags; flag < flags + NR_FLAGS; flag++)
		if (flag->letter == letter && takes_flag(command, flag))
			return flag;
	return NULL;
}

/* The last flag in @word; or NULL, also if a short one has its value there. */
static const struct flag *find_flag(const struct command *command, const char *word)
{
	const struct flag *flag = NULL;
	size_t len = strcspn(word, "=");

	if (*word != '-')
		return NULL;
	if (word[1] != '-') {
		while (*++word && !(flag && flag->value))
			flag = find_letter(command, *word);
		return *word ? NULL : flag;
	}
	for (flag = flags; flag < flags + NR_FLAGS; flag++)
		if (len == strlen(flag->name) + 2 && !strncmp(word + 2, flag->name, len - 2) &&
		    takes_flag(command, flag))
			return flag;
	return NULL;
}

static void complete_commands(const struct word *word)
{
	for_each_command(command)
		print_completion(word, (*command)->name);
}

static void complete_options(const struct word *word, const struct command *command)
{
	for (const struct flag *flag = flags; flag < flags + NR_FLAGS; flag++) {
		char *spelling = xasprintf("--%s", flag->name);

		if (takes_flag(command, flag))
			print_completion(word, spelling);
		free(spelling);
	}
	print_completion(word, "--help");
}

static void complete_from(const struct word *word, const char *const *names)
{
	for (; *names; names++)
		if (**names)
			print_completion(word, *names);
}

static void complete_formats(const struct word *word, const struct command *command)
{
	for (const char *const *name = format_names; *name; name++)
		if (strstr(command->formats, *name))
			print_completion(word, *name);
}

static void complete_value(struct word word, const struct command *command, const char *value)
{
	bool is_file = !strcmp(value, "FILE") || !strcmp(value, "PATH");

	puts(is_file ? "files" : "words");
	if (!strncmp(value, "EVENT", strlen("EVENT")))
		complete_subject(word, SUBJECT_EVENT);
	else if (!strcmp(value, "FORMAT"))
		complete_formats(&word, command);
	else if (!strcmp(value, "KEY"))
		complete_from(&word, by_names);
	else if (!strcmp(value, "HOOK"))
		complete_from(&word, hook_names);
	else if (!strcmp(value, "FIGURE"))
		complete_from(&word, order_names);
}

static void complete_argument(struct word word, enum subject subject)
{
	bool is_path = strchr(word.text, '/') || *word.text == '.';

	if (subject == SUBJECT_FILE ||
	    (subject == SUBJECT_FUNCTION && is_path && !strchr(word.text, ':'))) {
		puts("files");
		return;
	}
	puts("words");
	complete_subject(word, subject);
}

static void complete_in(const struct command *command, char *const *words, int last)
{
	struct word word = { .text = words[last], .part = words[last] };
	bool may_run = command->command_after_dashes || command->max_args == TAKES_COMMAND;
	enum subject subject = command->subject;
	const struct flag *flag;

	for (int i = 1; i <= last; i++) {
		bool has_dashes = i < last && !strcmp(words[i], "--");

		if ((may_run && has_dashes) ||
		    (command->max_args == TAKES_COMMAND && *words[i] != '-')) {
			printf("command %d\n", i + has_dashes);
			return;
		}
		flag = i < last ? find_flag(command, words[i]) : NULL;
		if (flag && !strcmp(flag->name, "functions"))
			subject = SUBJECT_FUNCTION;
		if (flag && flag->value && !strchr(words[i], '=') && ++i == last) {
			complete_value(word, command, flag->value);
			return;
		}
	}

	flag = strchr(word.text, '=') ? find_flag(command, word.text) : NULL;
	if (flag && flag->value) {
		word.part = strchr(word.text, '=') + 1;
		complete_value(word, command, flag->value);
	} else if (*word.text == '-') {
		puts("words");
		complete_options(&word, command);
	} else {
		complete_argument(word, subject);
	}
}

int complete(char *const *words, int last)
{
	const struct word word = { .text = words[last], .part = words[last] };
	const struct command *command = last ? find_command(*words) : NULL;

	if (command) {
		complete_in(command, words, last);
		return EXIT_SUCCESS;
	}
	puts("words");
	if (!last || (last == 1 && !strcmp(*words, "help")))
		complete_commands(&word);
	if (!last && *word.text == '-')
		complete_from(&word, (const char *const []){ "--help", "--version", NULL });
	return EXIT_SUCCESS;
}
