from antloci.epistasis import find_interactions, simulate


class Pairs:
    params = (["interaction", "joint"], [0, 0.01])
    param_names = ("test", "missing")

    def setup(self, test, missing):
        self.genotypes = simulate.case_control(0.1, 3000, missing=missing, seed=1).genotypes

    def time_scan(self, test, missing):
        find_interactions(self.genotypes, test=test, threads=1)


class Search:
    def setup(self):
        self.genotypes = simulate.case_control(0.1, 300, seed=1).genotypes

    def time_permutations(self):
        find_interactions(self.genotypes, permutations=1000, seed=1, threads=1)

    def time_triples(self):
        find_interactions(self.genotypes, order=3, test="joint", threads=1)

    def time_ants(self):
        find_interactions(self.genotypes, order=3, evaluations=10**6, seed=1, threads=1)

    def peakmem_triples(self):
        find_interactions(self.genotypes, order=3, test="joint", threads=1)


def track_power_for_a_weak_pair():
    found = 0
    for seed in range(30):
        data = simulate.case_control(0.1 + simulate.xor(0.04), 200, seed=seed)
        result = find_interactions(data.genotypes, top=1, threads=1)
        found += len(result.significant) == 1 and set(result.snps()) == set(data.causal)
    return found / 30
