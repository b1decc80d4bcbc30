/// Seeds that once failed, of faults that are too rare for a model's first seeds to meet.
enum Regressions {
  private static let listSeeds = [
    530, 649, 696, 1266, 2548, 4375, 4381, 4825, 5126, 13414, 15722, 24325, 34743, 40216, 40802, 41357,
    42710, 48684, 49666, 50928, 60046, 61548, 61562, 62088, 64171, 73348, 76332, 80944, 82104, 100621,
    109561, 110158, 119333, 120004, 123955, 124646, 125796, 131261, 132013, 144866, 145104, 147290, 165878,
    188988, 190740, 192299, 196132, 205102, 205349, 208692, 216720, 220380, 224153, 225389, 228276, 234883,
    250524, 251342, 251792, 269106, 271356, 275952, 285107, 291644, 297730, 300802, 303290, 335027, 341114,
    363871, 375227, 378278, 388357, 388930, 398303, 398695, 403405, 409463, 415058, 416183, 421298, 429151,
    440189, 443407, 451462, 468187, 476999, 488737, 492752, 538582, 566446, 596018, 618335, 624915, 631527,
    633012, 635484, 636784, 639630, 640627, 641171, 643643, 648499, 650503, 653747, 655544, 658643, 662107,
    672367,
    682498, 683757, 687240, 687355, 694903, 702750, 713193, 713650, 717832, 717903, 718896, 730832, 758084,
    762926, 790274, 798276, 814250, 817055, 863029, 873923, 879809,
  ]
  private static let slotSeeds = [
    101, 477, 610, 4140, 6446, 10538, 11732, 12574, 14182, 16035, 17183, 17692, 17732, 31798,
  ]
  private static let actionSeeds = [
    236, 332, 515, 727, 1473, 1759, 1933, 2252, 2524, 3933, 4218, 13931, 15985, 30953,
  ]
  private static let accountSeeds = [1060, 3144]

  /// Runs them all, and says how many that was.
  static func run() throws -> Int {
    for seed in listSeeds { try ListModel.run(seeds: seed..<seed + 1, showsPlaceholders: false) }
    for seed in slotSeeds { try ListModel.run(seeds: seed..<seed + 1, showsPlaceholders: true) }
    for seed in actionSeeds { try ActionModel.run(seeds: seed..<seed + 1) }
    for seed in accountSeeds { try AccountModel.run(seeds: seed..<seed + 1) }
    return listSeeds.count + slotSeeds.count + actionSeeds.count + accountSeeds.count
  }
}
