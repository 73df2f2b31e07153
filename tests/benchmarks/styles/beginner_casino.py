# A beginner's script: everything at the top level, with globals, indexes and string concatenation.
# It plays blackjack with three strategies, and then works out some statistics.

ROUNDS = 42000
seed = 12345

suits = ["Hearts", "Diamonds", "Clubs", "Spades"]
ranks = ["2", "3", "4", "5", "6", "7", "8", "9", "10", "Jack", "Queen", "King", "Ace"]


def random_number(n):
    global seed
    seed = (seed * 1103515245 + 12345) % 2147483648
    return int(seed / 2147483648 * n)


def count_points(hand):
    points = 0
    aces = 0
    for i in range(len(hand)):
        rank = hand[i].split(" ")[0]
        if rank == "Jack" or rank == "Queen" or rank == "King":
            points = points + 10
        elif rank == "Ace":
            points = points + 11
            aces = aces + 1
        else:
            points = points + int(rank)
    while points > 21 and aces > 0:
        points = points - 10
        aces = aces - 1
    return points


names = ["Careful Carl", "Normal Nina", "Bold Bob"]
limits = [13, 16, 19]
money = [1000.0, 1000.0, 1000.0]
results = {}
for name in names:
    results[name] = {"won": 0, "lost": 0, "tied": 0, "bust": 0}

deck = []
history = []
card_counts = {}
log = ""

for round_number in range(1, ROUNDS + 1):
    # get a new deck and shuffle it
    if len(deck) < 40:
        deck = []
        for copy in range(2):
            for suit in suits:
                for rank in ranks:
                    deck.append(rank + " of " + suit)
        for i in range(len(deck)):
            j = random_number(len(deck))
            temp = deck[i]
            deck[i] = deck[j]
            deck[j] = temp

    dealer = [deck.pop(0), deck.pop(0)]
    while count_points(dealer) < 17:
        dealer.append(deck.pop(0))
    dealer_points = count_points(dealer)

    for p in range(len(names)):
        name = names[p]
        hand = []
        hand.append(deck.pop(0))
        hand.append(deck.pop(0))
        playing = True
        while playing == True:
            if count_points(hand) >= limits[p]:
                playing = False
            else:
                hand.append(deck.pop(0))
        points = count_points(hand)

        for card in hand:
            if card in card_counts.keys():
                card_counts[card] += 1
            else:
                card_counts[card] = 1

        bet = 10
        if points > 21:
            results[name]["bust"] += 1
            money[p] -= bet
        elif dealer_points > 21 or points > dealer_points:
            results[name]["won"] += 1
            if points == 21 and len(hand) == 2:
                money[p] += bet * 1.5
            else:
                money[p] += bet
        elif points == dealer_points:
            results[name]["tied"] += 1
        else:
            results[name]["lost"] += 1
            money[p] -= bet
        history.append([round_number, name, points])

        if len(hand) >= 7:
            log = log + "Round " + str(round_number) + ": " + name + " took " + str(len(hand)) + " cards\n"

print("RESULTS AFTER " + str(ROUNDS) + " ROUNDS")
print("=" * 40)
for p in range(len(names)):
    name = names[p]
    total = 0
    count = 0
    for row in history:
        if row[1] == name:
            total = total + row[2]
            count = count + 1
    average = total / count
    squares = 0
    for row in history:
        if row[1] == name:
            squares = squares + (row[2] - average) ** 2
    print(name, results[name])
    print("  money: $" + str(round(money[p], 2)))
    print("  average:", round(average, 3), "spread:", round((squares / count) ** 0.5, 3))

# bubble sort the cards by how often they came up
cards = list(card_counts.keys())
for i in range(len(cards)):
    for j in range(len(cards) - 1 - i):
        if card_counts[cards[j]] < card_counts[cards[j + 1]]:
            cards[j], cards[j + 1] = cards[j + 1], cards[j]
for i in range(3):
    print(str(i + 1) + ". " + cards[i] + " (" + str(card_counts[cards[i]]) + " times)")
print("Long hands:", log.count("\n"))
print(log.split("\n")[0])
